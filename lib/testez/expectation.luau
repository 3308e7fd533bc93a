--!strict
--- TestEZ's `expect(value).to.equal(...)` chains.

local Failure = require("../../runtime/failure")
local Kinds = require("../../runtime/kinds")

export type Extensions = { [string]: (received: any, ...any) -> { pass: boolean, message: string? } }

type Chain = { value: any, isNegated: boolean, extensions: Extensions }

--- Gives the message to raise, or nothing if the expectation is met.
type Matcher = (value: any, isNegated: boolean, ...any) -> string?

local FILLERS: { [string]: boolean } = { to = true, be = true, been = true, have = true, was = true, at = true }
--- What Luau's `type` can give.
local TYPE_NAMES =
	{ "nil", "boolean", "number", "string", "table", "function", "thread", "userdata", "vector", "buffer" }
local DEFAULT_LIMIT = 1e-7

local function show(value: any): string
	return `{string.format("%q", tostring(value))} ({type(value)})`
end

local function negation(isNegated: boolean): string
	return if isNegated then "not " else ""
end

local function isOfType(value: any, isNegated: boolean, typeName: string): string?
	if typeName ~= type(value) and not table.find(TYPE_NAMES, typeName) then
		return `a and an compare with type(value), which is never {show(typeName)}; here it is "{type(value)}"`
	elseif (type(value) == typeName) ~= isNegated then
		return nil
	end
	return `Expected value {negation(isNegated)}of type "{typeName}", got value "{value}" of type {type(value)}`
end

local MATCHERS: { [string]: Matcher } = { a = isOfType, an = isOfType }

function MATCHERS.ok(value: any, isNegated: boolean): string?
	if (value ~= nil) ~= isNegated then
		return nil
	end
	return `Expected value "{value}" to be {if isNegated then "nil" else "non-nil"}`
end

function MATCHERS.equal(value: any, isNegated: boolean, expected: any): string?
	if (value == expected) ~= isNegated then
		return nil
	elseif isNegated then
		return `Expected anything but value {show(expected)}`
	end
	local message = `Expected value {show(expected)}, got {show(value)} instead`
	Failure.noteComparison(message, expected, value)
	return message
end

function MATCHERS.near(value: any, isNegated: boolean, expected: any, limit: any): string?
	if type(value) ~= "number" or type(expected) ~= "number" or limit ~= nil and type(limit) ~= "number" then
		return `near works on numbers, but got {show(value)} and {show(expected)}`
	end
	local allowed: number = limit or DEFAULT_LIMIT
	if (math.abs(value - expected) <= allowed) ~= isNegated then
		return nil
	end
	return `Expected value to {negation(isNegated)}be near {expected} (within {allowed}) but got {value} instead`
end

function MATCHERS.throw(value: any, isNegated: boolean, text: string?): string?
	-- Calling anything else raises an error too, which would pass for the one that is expected.
	if not Kinds.isCallable(value) then
		return `throw works on a function, but got {show(value)}`
	end
	local hasReturned, raised = pcall(value)
	local hasThrown = not hasReturned
	if hasThrown and text then
		-- TestEZ can search only a string, and fails on anything else.
		if type(raised) ~= "string" then
			return `Expected function to throw a string, but it threw {show(raised)}`
		end
		hasThrown = string.find(raised, text, 1, true) ~= nil
	end
	if hasThrown ~= isNegated then
		return nil
	end
	local wanted = if text then `an error containing "{text}"` else "an error"
	local seen = if hasReturned then "did not throw." else `threw: {raised}`
	return `Expected function to {if isNegated then "never " else ""}throw {wanted}, but it {seen}`
end

local function fromExtension(extension: (any, ...any) -> { pass: boolean, message: string? }): Matcher
	return function(value: any, isNegated: boolean, ...: any): string?
		local result = extension(value, ...)
		return if result.pass == not isNegated then nil else result.message or "Assertion failed!"
	end
end

local metatable = {}

function metatable.__index(chain: Chain, name: string): any
	if FILLERS[name] then
		return chain
	end
	local value = rawget(chain :: any, "value")
	if name == "never" then
		return setmetatable(
			{ value = value, isNegated = not chain.isNegated, extensions = chain.extensions },
			metatable
		)
	end
	if name == "extend" then
		return function(_: any, extensions: Extensions): Chain
			chain.extensions = extensions
			return chain
		end
	end
	local extension = chain.extensions[name]
	local matcher = if extension then fromExtension(extension) else MATCHERS[name]
	if not matcher then
		return nil
	end
	return function(first: any, ...: any): Chain
		-- A matcher may be called with a colon.
		local message = if rawequal(first, chain)
			then matcher(value, chain.isNegated, ...)
			else matcher(value, chain.isNegated, first, ...)
		if message then
			Failure.noteAssertion(message)
			error(message, 2)
		end
		chain.isNegated = false
		return chain
	end
end

table.freeze(metatable)

local Expectation = {}

function Expectation.new(value: any, extensions: Extensions): any
	return setmetatable({ value = value, isNegated = false, extensions = extensions }, metatable)
end

--- Adds matchers to `extensions`. None may take a name that is in use.
function Expectation.extend(extensions: Extensions, added: Extensions)
	for name, matcher in added do
		if extensions[name] then
			error(`Cannot reassign "{name}" in expect.extend`, 3)
		elseif MATCHERS[name] or FILLERS[name] or name == "never" then
			error(`Cannot overwrite matcher "{name}"; it already exists`, 3)
		end
		extensions[name] = matcher
	end
end

return table.freeze(Expectation)
