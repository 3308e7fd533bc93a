--!strict
--- Matchers that stand inside an expected value, such as `expect.any("number")`.

local Comparison = require("./comparison")
local Kinds = require("../../runtime/kinds")
local Printer = require("../../runtime/printer")

--- `text` is how it prints. Without one, its sample follows its name.
type Definition = { name: string, test: (other: any) -> any, sample: any, text: string? }

local Asymmetric = {}

local Matcher = {}
Matcher.__index = Matcher
--- Tells a snapshot's property matchers from plain tables.
Matcher["$$typeof"] = "jest.asymmetricMatcher"

function Matcher.asymmetricMatch(self: any, other: any): boolean
	return (not self.test(other)) == self.inverse
end

function Matcher.toString(self: any): string
	return self.name
end

function Matcher.toAsymmetricMatcher(self: any): string
	return self.text or self.name
end

table.freeze(Matcher)

function Asymmetric.new(definition: Definition, isInverse: boolean): any
	local matcher: any = definition
	matcher.inverse = isInverse
	return setmetatable(matcher, Matcher)
end

local function demand(isValid: boolean, name: string, wanted: string, given: any)
	if not isValid then
		error(`{name} needs {wanted}, but was given {Printer.brief(given)}`, 4)
	end
end

--- Whether `text` matches a Lua pattern or a RegExp.
function Asymmetric.matches(text: string, pattern: any): boolean
	if type(pattern) ~= "string" then
		return not not pattern:test(text)
	end
	-- So that a colour code in a pattern is not read as the start of a class.
	return string.find(text, (string.gsub(pattern, "\27%[", "\27%%["))) ~= nil
end

function Asymmetric.isClose(received: number, expected: number, digits: number): boolean
	return received == expected or math.abs(expected - received) < 10 ^ -digits / 2
end

--- Each is given "Not" or nothing, and then its arguments.
local INVERTIBLE: { [string]: (negation: string, ...any) -> Definition } = {}

function INVERTIBLE.arrayContaining(negation: string, sample: any): Definition
	demand(Kinds.isArray(sample), "arrayContaining", "an array", sample)
	local function test(other: any): boolean
		local isArray = Kinds.isArray(other)
		for _, item in sample do
			if not isArray or not Comparison.contains(other, item) then
				return false
			end
		end
		return true
	end
	return { name = `Array{negation}Containing`, sample = sample, test = test }
end

function INVERTIBLE.objectContaining(negation: string, sample: any): Definition
	demand(type(sample) == "table", "objectContaining", "a table", sample)
	local function test(other: any): boolean
		for key, wanted in next, sample do
			local exists, value = Comparison.read(other, key)
			if not exists or value == nil or not Comparison.equals(wanted, value) then
				return false
			end
		end
		return true
	end
	return { name = `Object{negation}Containing`, sample = sample, test = test }
end

function INVERTIBLE.stringContaining(negation: string, sample: any): Definition
	demand(type(sample) == "string", "stringContaining", "a string", sample)
	local function test(other: any): any
		return type(other) == "string" and string.find(other, sample, 1, true)
	end
	return { name = `String{negation}Containing`, sample = sample, test = test }
end

function INVERTIBLE.stringMatching(negation: string, sample: any): Definition
	demand(type(sample) == "string" or Kinds.of(sample) == "regexp", "stringMatching", "a pattern or a RegExp", sample)
	local function test(other: any): boolean
		return type(other) == "string" and Asymmetric.matches(other, sample)
	end
	return { name = `String{negation}Matching`, sample = sample, test = test }
end

function INVERTIBLE.closeTo(negation: string, sample: any, precision: any): Definition
	local digits = precision or 2
	demand(type(sample) == "number" and type(digits) == "number", "closeTo", "numbers", sample)
	local name = `Number{negation}CloseTo`
	local function test(other: any): boolean
		-- What is not a number is neither close nor far.
		return if type(other) == "number" then Asymmetric.isClose(other, sample, digits) else negation ~= ""
	end
	return { name = name, test = test, text = `{name} {sample} ({digits} digit{if digits == 1 then "" else "s"})` }
end

function INVERTIBLE.callable(negation: string): Definition
	return { name = if negation == "" then "Callable" else "Not Callable", test = Kinds.isCallable }
end

local function any(sample: any): any
	if type(sample) ~= "string" and type(sample) ~= "table" then
		error("any needs a type's name or a class; anything() matches every value", 2)
	end
	local function test(other: any): boolean
		return if type(sample) == "string" then Kinds.of(other) == sample else Kinds.isInstanceOf(other, sample)
	end
	return Asymmetric.new({ name = "Any", sample = sample, test = test, text = `Any<{sample}>` }, false)
end

local function isNil(other: any): boolean
	return other == nil
end

--- Adds them all to a new `expect`.
function Asymmetric.install(expect: any)
	expect.any, expect.never = any, {}
	function expect.anything(): any
		return Asymmetric.new({ name = "Anything", test = isNil }, true)
	end
	function expect.nothing(): any
		return Asymmetric.new({ name = "Nothing", test = isNil }, false)
	end
	for name, define in INVERTIBLE do
		expect[name] = function(...: any): any
			return Asymmetric.new(define("", ...), false)
		end
		expect.never[name] = function(...: any): any
			return Asymmetric.new(define("Not", ...), true)
		end
		local alias, isSplit = string.gsub(name, "(%u%l+ing)$", "Not%1")
		expect[if isSplit > 0 then alias else name] = if isSplit > 0 then expect.never[name] else expect[name]
	end
end

Asymmetric.plugin = table.freeze({
	test = function(value: any): boolean
		return getmetatable(value) == Matcher
	end,
	serialize = function(
		matcher: any,
		config: Printer.Config,
		indentation: string,
		depth: number,
		refs: { any }
	): string
		local name, sample = matcher.name, matcher.sample
		if matcher.text or sample == nil then
			return matcher:toAsymmetricMatcher()
		elseif string.find(name, "^String") then
			return `{name} {Printer.serialize(sample, config, indentation, depth, refs)}`
		elseif depth >= config.maxDepth then
			return `[{name}]`
		end
		local printContents = if string.find(name, "^Array") then Printer.items else Printer.entries
		return `{name} \{{printContents(sample, config, indentation, depth + 1, refs)}}`
	end,
})

return table.freeze(Asymmetric)
