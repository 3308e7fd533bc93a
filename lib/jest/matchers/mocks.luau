--!strict
--- Jest's matchers for how a mock was called, and what it returned.

local Comparison = require("../comparison")
local Messages = require("../messages")
local Mocks = require("../mocks")
local Values = require("./values")

type Subject = Values.Subject
type Explain = Values.Explain

--- Calls and returns are checked alike. `valueOf` gives nothing for a call that did not return.
type Aspect = {
	noun: string,
	entries: (record: any) -> { any },
	count: (entries: { any }) -> number,
	valueOf: (entry: any) -> { any }?,
	wanted: (...any) -> { any },
}

local MAX_LISTED = 5
local DEEP = { Comparison.iterableEquality }

local CALLS: Aspect = {
	noun = "calls",
	entries = function(record: any): { any }
		return record.calls
	end,
	count = function(calls: { any }): number
		return #calls
	end,
	valueOf = function(arguments: any): { any }?
		return arguments
	end,
	wanted = Mocks.listArguments,
}

local RETURNS: Aspect = {
	noun = "returns",
	entries = function(record: any): { any }
		return record.results
	end,
	count = function(results: { any }): number
		local count = 0
		for _, result in results do
			count += if result.type == "return" then 1 else 0
		end
		return count
	end,
	valueOf = function(result: any): { any }?
		return if result.type == "return" then { result.value } else nil
	end,
	wanted = function(value: any): { any }
		return { value }
	end,
}

local function entriesOf(subject: Subject, aspect: Aspect): { any }
	Messages.demand(Mocks.isMock(subject.received), "received", "be a mock or spy function", subject.received)
	return aspect.entries(subject.received.mock)
end

local function show(values: { any }?): string
	local shown = {}
	for position, value in values or {} do
		shown[position] = if value == Mocks.NIL then "nil" else Messages.stringify(value)
	end
	return if values then `({table.concat(shown, ", ")})` else "it did not return"
end

local function list(entries: { any }, aspect: Aspect): string
	local lines = { `Number of calls: {#entries}` }
	for position = 1, math.min(#entries, MAX_LISTED) do
		table.insert(lines, `  {position}: {show(aspect.valueOf(entries[position]))}`)
	end
	return table.concat(lines, "\n")
end

local function isEqual(values: { any }?, wanted: { any }, aspect: Aspect): boolean
	if not values then
		return false
	end
	local isOneValue = aspect == RETURNS
	return Comparison.equals(if isOneValue then wanted[1] else wanted, if isOneValue then values[1] else values, DEEP)
end

local function counting(subject: Subject, aspect: Aspect, expected: number?): (boolean, Explain)
	local entries = entriesOf(subject, aspect)
	local count = aspect.count(entries)
	return if expected then count == expected else count > 0,
		function(never: string): string
			return `Expected number of {aspect.noun}: {never}{expected or ">= 1"}\n`
				.. `Received number of {aspect.noun}: {count}\n\n{list(entries, aspect)}`
		end
end

--- Whether any of the entries from `first` to `last` has the wanted values.
local function finding(entries: { any }, aspect: Aspect, first: number, last: number, ...: any): (boolean, Explain)
	local wanted, isFound = aspect.wanted(...), false
	for position = math.max(first, 1), math.min(last, #entries) do
		isFound = isFound or isEqual(aspect.valueOf(entries[position]), wanted, aspect)
	end
	return isFound,
		function(never: string): string
			local only = if first == last
					and entries[first]
					and never == ""
				then aspect.valueOf(entries[first])
				else nil
			local details = if only
				then Messages.printDiffOrStringify(wanted, only)
				else `Expected: {never}{show(wanted)}`
			return `{details}\n\n{list(entries, aspect)}`
		end
end

local Matchers: { [string]: Values.Check } = {}

--- `past` is `Called` or `Returned`, and the prefixes are those of each matcher's two names.
local function addMatchers(aspect: Aspect, past: string, prefix: string, shortName: string)
	local function add(long: string, short: string, check: Values.Check)
		Matchers[prefix .. long], Matchers[short] = check, check
	end
	add(past, shortName, function(subject: Subject, unwanted: any)
		Messages.ensureNoExpected(unwanted)
		return counting(subject, aspect, nil)
	end)
	add(`{past}Times`, `{shortName}Times`, function(subject: Subject, expected: any)
		Messages.ensureExpectedIsNonNegativeInteger(expected)
		return counting(subject, aspect, expected)
	end)
	add(`{past}With`, `{shortName}With`, function(subject: Subject, ...: any)
		local entries = entriesOf(subject, aspect)
		return finding(entries, aspect, 1, #entries, ...)
	end)
	add(`Last{past}With`, `last{past}With`, function(subject: Subject, ...: any)
		local entries = entriesOf(subject, aspect)
		return finding(entries, aspect, #entries, #entries, ...)
	end)
	add(`Nth{past}With`, `nth{past}With`, function(subject: Subject, nth: any, ...: any)
		Messages.demand(type(nth) == "number" and nth >= 1 and nth % 1 == 0, "n", "be a positive integer", nth)
		return finding(entriesOf(subject, aspect), aspect, nth, nth, ...)
	end)
end

addMatchers(CALLS, "Called", "toHaveBeen", "toBeCalled")
addMatchers(RETURNS, "Returned", "toHave", "toReturn")

return table.freeze(Matchers)
