--!strict
--- Jest's `expect`: finding a matcher, negating it, waiting for promises and counting assertions.

local Asymmetric = require("./asymmetric")
local Comparison = require("./comparison")
local Failure = require("../../runtime/failure")
local Host = require("../../runtime/host")
local Messages = require("./messages")
local MockMatchers = require("./matchers/mocks")
local Snapshots = require("./snapshots")
local Thrown = require("./matchers/thrown")
local ValueMatchers = require("./matchers/values")
local Waiting = require("../../runtime/waiting")

type Check = ValueMatchers.Check
type Subject = { received: any, isNot: boolean, promise: string, matchers: Matchers }

--- Runs one matcher on a subject, and raises if it does not hold.
type Matchers = { [string]: (subject: Subject, ...any) -> () }

local BUILT_IN: { [string]: Check } = table.clone(ValueMatchers)
for _, group in { MockMatchers, Thrown.matchers } :: { { [string]: Check } } do
	for name, check in group do
		BUILT_IN[name] = check
	end
end

local function headline(name: string, subject: Subject, argumentCount: number): string
	return Messages.matcherHint(name, nil, if argumentCount == 0 then "" else nil, subject)
end

--- For `resolves` and `rejects`: gives a promise that the matcher decides.
local function matchSettled(subject: Subject, name: string, ...: any): any
	local arguments, isRejects = table.pack(...), subject.promise == "rejects"
	local promise = if isRejects and type(subject.received) == "function"
		then (subject.received :: any)()
		else subject.received
	Messages.demand(Waiting.isPromise(promise), "received", "be a promise", promise)
	-- Made now, while the test's own line is on the stack.
	local failure = Messages.newError("")

	local function onWanted(value: any)
		local settled = table.clone(subject)
		settled.received = value
		local hasPassed, raised = pcall(subject.matchers[name] :: any, settled, table.unpack(arguments, 1, arguments.n))
		if not hasPassed and type(raised) == "table" and raised.matcherResult then
			raised.stack = failure.stack
		end
		return if hasPassed then nil else error(raised, 0)
	end
	local function onOther(value: any)
		local outcome = if isRejects
			then "resolved instead of rejected\nResolved"
			else "rejected instead of resolved\nRejected"
		failure.message =
			`{headline(name, subject, 0)}\n\nReceived promise {outcome} to value: {Messages.stringify(value)}`
		Failure.noteAssertion(failure.message)
		error(failure)
	end
	return if isRejects then promise:andThen(onOther, onWanted) else promise:andThen(onWanted, onOther)
end

local Expectation = {}

function Expectation.__index(expectation: { Subject }, name: string): any
	local subject = rawget(expectation, 1) :: Subject
	if name == "never" and not subject.isNot or (name == "resolves" or name == "rejects") and subject.promise == "" then
		local changed = table.clone(subject)
		changed.isNot, changed.promise =
			subject.isNot or name == "never", if name == "never" then subject.promise else name
		return setmetatable({ changed }, Expectation)
	end
	local matcher = subject.matchers[name]
	return matcher
		and function(...: any): ...any
			-- With a colon, the expectation itself would be taken for the expected value.
			if rawequal((...), expectation) then
				error(`call {name} with a dot, not a colon`, 2)
			elseif subject.promise ~= "" then
				return matchSettled(subject, name, ...)
			end
			matcher(subject, ...)
		end
end

table.freeze(Expectation)

local function new(snapshots: Snapshots.Snapshots): any
	local state: { [string]: any } = { assertionCalls = 0, isExpectingAssertions = false, suppressedErrors = {} }
	local expect: any = {}

	local matchers: Matchers = setmetatable({}, {
		__index = function(made: Matchers, name: string): any
			local check = BUILT_IN[name]
			made[name] = check
				and function(subject: Subject, ...: any)
					local holds, explain = check(subject, ...)
					state.assertionCalls += 1
					if holds == subject.isNot then
						local details = explain(if subject.isNot then "never " else "")
						local failure = Messages.newError(`{headline(name, subject, select("#", ...))}\n\n{details}`)
						failure.matcherResult = { pass = holds, message = failure.message }
						Failure.noteAssertion(failure.message)
						error(failure)
					end
				end
			return rawget(made, name)
		end,
	}) :: any

	--- What a custom matcher gets as `self`.
	local function newContext(isNot: boolean, promise: string): any
		local context = table.clone(state)
		context.isNot, context.isNever, context.promise = isNot, isNot, promise
		context.equals, context.utils = Comparison.equals, Messages
		return context
	end

	local function addCustom(name: string, custom: any)
		matchers[name] = function(subject: Subject, ...: any)
			local context, throws = newContext(subject.isNot, subject.promise), true
			function context.dontThrow()
				throws = false
			end
			local result = custom(context, subject.received, ...)
			if type(result) ~= "table" or type(result.pass) ~= "boolean" then
				error(
					`a matcher must return \{ pass = boolean, message = ... }, but {name} returned {Messages.stringify(
						result
					)}`,
					3
				)
			end
			state.assertionCalls += 1
			if result.pass == subject.isNot then
				local message = if type(result.message) == "function" then (result.message :: any)() else result.message
				local failure = Messages.newError(tostring(message or "No message was specified for this matcher."))
				failure.matcherResult = table.clone(result)
				failure.matcherResult.message = failure.message
				if throws then
					Failure.noteAssertion(failure.message)
					error(failure)
				elseif not Host.get().failEndedTest({ message = failure.message, traceback = failure.stack }) then
					table.insert(state.suppressedErrors, failure)
				end
			end
		end
	end

	local function asymmetricFrom(name: string, custom: any, isInverse: boolean): (...any) -> any
		return function(...: any): any
			local arguments, shown = table.pack(...), {}
			for position = 1, arguments.n do
				shown[position] = tostring(arguments[position])
			end
			local title = if isInverse then `never.{name}` else name
			local function test(other: any): any
				return custom(newContext(isInverse, ""), other, table.unpack(arguments, 1, arguments.n)).pass
			end
			return Asymmetric.new(
				{ name = title, test = test, text = `{title}<{table.concat(shown, ", ")}>` },
				isInverse
			)
		end
	end

	function expect.extend(added: { [string]: any })
		for name, custom in added do
			if type(custom) ~= "function" then
				error(`expect.extend: {name} must be a function, but is a {typeof(custom)}`, 2)
			end
			addCustom(name, custom)
			expect[name], expect.never[name] = asymmetricFrom(name, custom, false), asymmetricFrom(name, custom, true)
		end
	end

	function expect.getState(): { [string]: any }
		return state
	end

	function expect.setState(changes: { [string]: any })
		for name, value in changes do
			state[name] = value
		end
	end

	function expect.assertions(count: number)
		state.expectedAssertionsNumber, state.expectedAssertionsNumberError = count, Messages.newError("")
	end

	function expect.hasAssertions(unwanted: any)
		Messages.ensureNoExpected(unwanted)
		state.isExpectingAssertions, state.isExpectingAssertionsError = true, Messages.newError("")
	end

	--- Also starts the count again.
	function expect.extractExpectedAssertionsErrors(): { any }
		local miscounts, calls, wanted = {}, state.assertionCalls, state.expectedAssertionsNumber
		local function add(failure: any, expected: string)
			failure.message =
				`Expected {expected} to be called but received {Messages.pluralize("assertion call", calls)}.`
			table.insert(miscounts, { error = failure, actual = tostring(calls), expected = expected })
		end
		if wanted and wanted ~= calls then
			add(state.expectedAssertionsNumberError, Messages.pluralize("assertion", wanted))
		end
		if state.isExpectingAssertions and calls == 0 then
			add(state.isExpectingAssertionsError, "at least one assertion")
		end
		state.assertionCalls, state.expectedAssertionsNumber, state.isExpectingAssertions = 0, nil, false
		return miscounts
	end

	expect.addSnapshotSerializer = snapshots.addSerializer
	Asymmetric.install(expect)
	for name, custom in snapshots.matchers do
		addCustom(name, custom)
	end
	return setmetatable(expect, {
		__call = function(_: any, received: any, extra: any): any
			if extra ~= nil then
				error("Expect takes at most one argument.", 2)
			end
			return setmetatable(
				{ { received = received, isNot = false, promise = "", matchers = matchers } },
				Expectation
			)
		end,
	})
end

return table.freeze({ new = new })
