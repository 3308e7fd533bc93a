--!strict
--- The text of Jest's failures, which is also what `self.utils` offers to a custom matcher.

local Asymmetric = require("./asymmetric")
local Comparison = require("./comparison")
local Failure = require("../../runtime/failure")
local Kinds = require("../../runtime/kinds")
local Mocks = require("./mocks")
local Printer = require("../../runtime/printer")

local PLUGINS: { any } = {
	Asymmetric.plugin,
	{
		test = Mocks.isMock,
		serialize = function(mock: any): string
			return `[MockFunction {mock.getMockName()}]`
		end,
	},
}

local Error = {}
Error.__index = Error

function Error.__tostring(self: any): string
	return `{self.name}: {self.message}`
end

local Messages = {}

--- Shaped as the errors of Jest's JavaScript-style library are.
table.freeze(Error)

function Messages.newError(message: string): any
	return setmetatable({ name = "Error", message = message, stack = debug.traceback(`Error: {message}`, 2) }, Error)
end

function Messages.stringify(value: any): string
	return Printer.brief(value, PLUGINS)
end

local stringify = Messages.stringify

--- The report colours text itself.
local function plain(text: any): string
	return tostring(text)
end

Messages.printExpected, Messages.printReceived = stringify, stringify
Messages.EXPECTED_COLOR, Messages.RECEIVED_COLOR, Messages.INVERTED_COLOR = plain, plain, plain
Messages.BOLD_WEIGHT, Messages.DIM_COLOR, Messages.highlightTrailingWhitespace = plain, plain, plain
Messages.iterableEquality, Messages.subsetEquality = Comparison.iterableEquality, Comparison.subsetEquality

function Messages.pluralize(word: string, count: number): string
	return `{count} {word}{if count == 1 then "" else "s"}`
end

--- Such as `expect(received).never.toBe(expected)`.
function Messages.matcherHint(name: string, received: string?, expected: string?, given: any): string
	local options = given or {}
	local subject = if options.isDirectExpectCall or received == "" then "" else `({received or "received"})`
	local chain = (if options.promise and options.promise ~= "" then `.{options.promise}` else "")
		.. (if options.isNot then ".never" else "")
		.. (if string.find(name, ".", 1, true) then name else `.{name}`)
	local second = if expected ~= ""
			and options.secondArgument
			and options.secondArgument ~= ""
		then `, {options.secondArgument}`
		else ""
	local comment = if options.comment and options.comment ~= "" then ` -- {options.comment}` else ""
	return `expect{subject}{chain}({expected or "expected"}{second}){comment}`
end

function Messages.printWithType(name: string, value: any, print: ((any) -> string)?): string
	local kind = if value == nil then "" else `{name} has type:  {Kinds.of(value)}\n`
	return `{kind}{name} has value: {(print or stringify)(value)}`
end

function Messages.matcherErrorMessage(hint: string, problem: string, detail: string?): string
	return `{hint}\n\nMatcher error: {problem}{if detail then `\n\n{detail}` else ""}`
end

--- Raises, whether or not the matcher is negated, unless `isValid`. `role` is `received` or `expected`.
function Messages.demand(isValid: any, role: string, wanted: string, value: any)
	if not isValid then
		local label = string.gsub(role, "^.", string.upper)
		local message = `Matcher error: {role} value must {wanted}\n\n{Messages.printWithType(label, value)}`
		Failure.noteAssertion(message)
		error(Messages.newError(message))
	end
end

function Messages.ensureNoExpected(expected: any)
	Messages.demand(expected == nil, "expected", "be left out: this matcher takes no argument", expected)
end

function Messages.ensureActualIsNumber(received: any)
	Messages.demand(type(received) == "number", "received", "be a number", received)
end

function Messages.ensureExpectedIsNumber(expected: any)
	Messages.demand(type(expected) == "number", "expected", "be a number", expected)
end

function Messages.ensureNumbers(received: any, expected: any)
	Messages.ensureActualIsNumber(received)
	Messages.ensureExpectedIsNumber(expected)
end

function Messages.ensureExpectedIsNonNegativeInteger(expected: any)
	local isValid = type(expected) == "number" and expected >= 0 and expected % 1 == 0
	Messages.demand(isValid, "expected", "be a non-negative integer", expected)
end

function Messages.getLabelPrinter(...: string): (string) -> string
	local width = 0
	for _, label in { ... } do
		width = math.max(width, #label)
	end
	return function(label: string): string
		return `{label}: {string.rep(" ", width - #label)}`
	end
end

--- Both values on a line each. If either needs more, the report adds a diff.
function Messages.printDiffOrStringify(
	expected: any,
	received: any,
	expectedLabel: string?,
	receivedLabel: string?
): string
	local shownExpected, shownReceived = stringify(expected), stringify(received)
	local text = `{expectedLabel or "Expected"}: {shownExpected}\n{receivedLabel or "Received"}: {shownReceived}`
	local fullExpected, fullReceived = Printer.print(expected, PLUGINS), Printer.print(received, PLUGINS)
	if fullExpected ~= shownExpected or fullReceived ~= shownReceived or fullExpected == fullReceived then
		Failure.noteTexts(text, fullExpected, fullReceived)
	end
	return text
end

function Messages.diff(expected: any, received: any): string
	return Messages.printDiffOrStringify(expected, received)
end

return table.freeze(Messages)
