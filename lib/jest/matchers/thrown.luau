--!strict
--- Jest's `toThrow`.

local Comparison = require("../comparison")
local Kinds = require("../../../runtime/kinds")
local Messages = require("../messages")
local Printer = require("../../../runtime/printer")
local Values = require("./values")

local Thrown = {}

function Thrown.messageOf(raised: any): any
	return Kinds.field(raised, "message")
end

--- Whatever was raised, as something with a `message`. A string loses its script and line.
local function toError(raised: any): any
	if Thrown.messageOf(raised) then
		return raised
	elseif type(raised) == "string" then
		return Messages.newError(string.match(raised, "%S+:%d+:%s(.*)") or raised)
	end
	return Messages.newError(
		if type(raised) == "table" then Printer.format(raised, { min = true, maxDepth = 10 }) else tostring(raised)
	)
end

local function catch(subject: Values.Subject): any
	local received = subject.received
	if subject.promise ~= "" and not Kinds.isCallable(received) then
		return if Kinds.of(received) == "error" then received else nil
	end
	Messages.demand(Kinds.isCallable(received), "received", "be a function", received)
	local hasReturned, raised = pcall(received)
	return if hasReturned then nil else toError(raised)
end

--- Gives what `expected` is, and whether `thrown` meets it.
local function judge(thrown: any, expected: any): (string, any)
	local message = thrown and thrown.message
	local text = if type(message) == "string" then message else Messages.stringify(message)
	if expected == nil then
		return "error", thrown
	elseif type(expected) == "string" then
		return "substring", thrown and string.find(text, expected, 1, true)
	end
	Messages.demand(
		type(expected) == "table",
		"expected",
		"be a string or regular expression or class or error",
		expected
	)
	if Comparison.isAsymmetric(expected) then
		return "asymmetric matcher", thrown and expected:asymmetricMatch(thrown)
	elseif Kinds.hasMethod(expected, "test") and Kinds.hasMethod(expected, "exec") then
		return "pattern", thrown and expected:test(text)
	elseif Thrown.messageOf(expected) then
		return "message", thrown and message == expected.message
	end
	return "class", thrown and Kinds.isInstanceOf(thrown, expected)
end

local function toThrow(subject: Values.Subject, expected: any): (boolean, Values.Explain)
	local thrown = catch(subject)
	local label, holds = judge(thrown, expected)
	return not not holds,
		function(never: string): string
			local shown = if label == "message" then expected.message else expected
			local wanted = if expected == nil then "" else `Expected {label}: {never}{Messages.stringify(shown)}\n`
			return wanted .. if thrown then `Received message: {thrown.message}` else "Received function never threw"
		end
end

Thrown.matchers = table.freeze({ toThrow = toThrow, toThrowError = toThrow }) :: { [string]: Values.Check }

return table.freeze(Thrown)
