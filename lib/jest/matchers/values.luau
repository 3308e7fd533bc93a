--!strict
--- Jest's matchers for plain values.

local Asymmetric = require("../asymmetric")
local Comparison = require("../comparison")
local Kinds = require("../../../runtime/kinds")
local Messages = require("../messages")

--- Gives the details of a failure. `never` is "never " or nothing.
export type Explain = (never: string) -> string
export type Subject = { read received: any, read promise: string }
export type Check = (subject: Subject, ...any) -> (boolean, Explain)

local DEEP = { Comparison.iterableEquality }

local demand, stringify = Messages.demand, Messages.stringify

local Matchers: { [string]: Check } = {}

local function comparing(expected: any, received: any): Explain
	return function(never: string): string
		return if never == ""
			then Messages.printDiffOrStringify(expected, received)
			else `Expected: never {stringify(expected)}\nReceived:       {stringify(received)}`
	end
end

local function showing(label: string, expected: any, received: any): Explain
	return function(never: string): string
		return `Expected {label}: {never}{stringify(expected)}\nReceived: {stringify(received)}`
	end
end

function Matchers.toBe(subject: Subject, expected: any)
	return Comparison.is(subject.received, expected), comparing(expected, subject.received)
end

function Matchers.toEqual(subject: Subject, expected: any)
	return Comparison.equals(subject.received, expected, DEEP), comparing(expected, subject.received)
end

function Matchers.toStrictEqual(subject: Subject, expected: any)
	local holds = Comparison.equals(subject.received, expected, { Comparison.typeEquality })
	return holds, comparing(expected, subject.received)
end

local function matchingSubset(received: any, subset: any, testers: { (any, any) -> boolean? }): (boolean, Explain)
	demand(type(subset) == "table", "expected", "be a table", subset)
	return Comparison.equals(received, subset, testers),
		function(never: string): string
			return comparing(subset, Comparison.trim(received, subset))(never)
		end
end

function Matchers.toMatchObject(subject: Subject, subset: any)
	demand(type(subject.received) == "table", "received", "be a table", subject.received)
	return matchingSubset(subject.received, subset, { Comparison.iterableEquality, Comparison.subsetEquality })
end

function Matchers.toMatchInstance(subject: Subject, subset: any)
	demand(typeof(subject.received) == "Instance", "received", "be a Roblox Instance", subject.received)
	return matchingSubset(subject.received, subset, { Comparison.instanceSubsetEquality })
end

local function addPredicate(names: { string }, predicate: (any) -> boolean)
	for _, name in names do
		Matchers[name] = function(subject: Subject, expected: any)
			Messages.ensureNoExpected(expected)
			return predicate(subject.received),
				function(): string
					return `Received: {stringify(subject.received)}`
				end
		end
	end
end

addPredicate({ "toBeNil", "toBeNull", "toBeUndefined" }, function(value: any): boolean
	return value == nil
end)
addPredicate({ "toBeDefined" }, function(value: any): boolean
	return value ~= nil
end)
addPredicate({ "toBeTruthy" }, function(value: any): boolean
	return not not value
end)
addPredicate({ "toBeFalsy" }, function(value: any): boolean
	return not value
end)
addPredicate({ "toBeNan", "toBeNaN" }, function(value: any): boolean
	return type(value) == "number" and value ~= value
end)

local function addOrdering(name: string, operator: string, holds: (number, number) -> boolean)
	Matchers[name] = function(subject: Subject, bound: any)
		Messages.ensureNumbers(subject.received, bound)
		return holds(subject.received, bound),
			function(never: string): string
				return `Expected: {never}{operator} {bound}\nReceived: {subject.received}`
			end
	end
end

addOrdering("toBeGreaterThan", ">", function(value: number, bound: number): boolean
	return value > bound
end)
addOrdering("toBeGreaterThanOrEqual", ">=", function(value: number, bound: number): boolean
	return value >= bound
end)
addOrdering("toBeLessThan", "<", function(value: number, bound: number): boolean
	return value < bound
end)
addOrdering("toBeLessThanOrEqual", "<=", function(value: number, bound: number): boolean
	return value <= bound
end)

function Matchers.toBeCloseTo(subject: Subject, expected: any, precision: number?)
	Messages.ensureNumbers(subject.received, expected)
	local digits = precision or 2
	return Asymmetric.isClose(subject.received, expected, digits),
		function(never: string): string
			return `Expected: {never}within {10 ^ -digits / 2} of {expected}\nReceived: {subject.received}`
		end
end

function Matchers.toBeInstanceOf(subject: Subject, class: any)
	demand(type(class) == "table", "expected", "be a prototype class", class)
	return Kinds.isInstanceOf(subject.received, class),
		function(never: string): string
			return `Expected class: {never}{class}\nReceived: {stringify(subject.received)}`
		end
end

--- The items of an array or a Set, the entries of a Map, or the characters of a string.
local function itemsOf(value: any): { any }
	demand(value ~= nil, "received", "not be nil", value)
	local kind = Kinds.of(value)
	local items: { any } = {}
	if kind == "string" then
		return string.split(value, "")
	elseif kind == "map" then
		for position, key in value._array do
			items[position] = { key, value._map[key] }
		end
	elseif kind ~= "set" then
		-- Jest takes anything else for an empty list, in which `never` finds nothing.
		demand(Kinds.isArray(value), "received", "be an array, a string, a Set or a Map", value)
	end
	return if kind == "set" then value._array elseif kind == "map" then items else value
end

function Matchers.toContain(subject: Subject, item: any)
	local received = subject.received
	if type(received) == "string" then
		demand(type(item) == "string", "expected", "be a string if received value is a string", item)
		return string.find(received, item, 1, true) ~= nil, showing("substring", item, received)
	end
	return table.find(itemsOf(received), item) ~= nil, showing("value", item, received)
end

function Matchers.toContainEqual(subject: Subject, item: any)
	return Comparison.contains(itemsOf(subject.received), item, DEEP), showing("value", item, subject.received)
end

function Matchers.toHaveLength(subject: Subject, expected: any)
	local received = subject.received
	local length = if type(received) == "string" or Kinds.isArray(received) then #received else nil
	length = Kinds.field(received, "length") or length
	demand(type(length) == "number", "received", "be an array or a string, or have a length field", received)
	Messages.ensureExpectedIsNonNegativeInteger(expected)
	return length == expected,
		function(never: string): string
			return `Expected length: {never}{expected}\nReceived length: {length}\nReceived: {stringify(received)}`
		end
end

--- From `a.b[1]` to its keys.
local function splitPath(path: string): { any }
	local keys: { any } = {}
	for _, part in string.split(path, ".") do
		keys[#keys + 1] = if part == "" then "" else nil
		for bracket, key in string.gmatch(part, "(%[?)([^%[%]]+)") do
			table.insert(keys, bracket == "[" and tonumber(key) or key)
		end
	end
	return keys
end

function Matchers.toHaveProperty(subject: Subject, path: any, expected: any)
	demand(subject.received ~= nil, "received", "not be nil", nil)
	demand(
		type(path) == "string" or type(path) == "table" and #path > 0,
		"expected",
		"be a path: a string or an array",
		path
	)
	local value = subject.received
	for _, key in if type(path) == "string" then splitPath(path) else path do
		local exists, inner = Comparison.read(value, key)
		value = if exists then inner else nil
	end
	local holds = if expected == nil then value ~= nil else Comparison.equals(value, expected, DEEP)
	return holds,
		function(never: string): string
			return if expected == nil
				then showing("path", path, subject.received)(never)
				else `Path: {stringify(path)}\n{comparing(expected, value)(never)}`
		end
end

function Matchers.toMatch(subject: Subject, pattern: any)
	demand(type(subject.received) == "string", "received", "be a string", subject.received)
	demand(
		type(pattern) == "string" or Kinds.of(pattern) == "regexp",
		"expected",
		"be a string or regular expression",
		pattern
	)
	return Asymmetric.matches(subject.received, pattern), showing("pattern", pattern, subject.received)
end

return table.freeze(Matchers)
