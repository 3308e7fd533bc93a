--!strict
--- From a raised error to a failure that the report can show.

local Host = require("./host")
local Printer = require("./printer")

--- The last comparison that failed. Matchers raise strings, as their own frameworks do, so the
--- values travel beside the error instead of in it.
local lastComparison: Host.Failure? = nil

local Failure = {}

--- Notes the two values behind the error `message` that is about to be raised.
function Failure.noteComparison(message: string, expected: any, received: any)
	lastComparison = { message = message, expected = Printer.print(expected), received = Printer.print(received) }
end

function Failure.forget()
	lastComparison = nil
end

local function describe(raised: any): string
	local metatable = getmetatable(raised)
	if type(raised) ~= "table" or type(metatable) == "table" and rawget(metatable, "__tostring") then
		return tostring(raised)
	end
	local message = rawget(raised, "message")
	return if type(message) == "string" then message else Printer.print(raised)
end

function Failure.from(raised: any, traceback: string?): Host.Failure
	local message = raised
	if type(raised) ~= "string" then
		-- A `__tostring` is the user's code, so it needs the same limits as a test.
		local isDescribed, text = Host.get().call(describe, raised)
		message = if isDescribed then text else `a {typeof(raised)} that cannot be printed was raised`
	end
	local failure: Host.Failure = { message = message, traceback = traceback }
	local comparison = lastComparison
	if comparison and string.find(message, comparison.message, 1, true) then
		failure.expected, failure.received = comparison.expected, comparison.received
	end
	return failure
end

--- Runs `callback` under the host's limits, and gives its failure, if any, and else its first result.
function Failure.attempt(callback: (...any) -> ...any, ...: any): (Host.Failure?, any)
	local hasPassed, result, traceback = Host.get().call(callback, ...)
	if hasPassed then
		return nil, result
	end
	return Failure.from(result, traceback), nil
end

return table.freeze(Failure)
