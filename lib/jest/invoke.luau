--!strict
--- Running one of Jest's tests or hooks to its end, which may be a call to `done` or a promise settling.

local Collector = require("../../runtime/collector")
local Failure = require("../../runtime/failure")
local Host = require("../../runtime/host")
local Kinds = require("../../runtime/kinds")
local Printer = require("../../runtime/printer")

--- What a callback that has returned is still being waited for, as a hint.
local awaited: string? = nil

local misuses: { Host.Failure } = {}

local Invoke = {}

--- Gives each call of `done` after a first, once.
function Invoke.takeMisuses(): { Host.Failure }
	local taken = misuses
	misuses = {}
	return taken
end

function Invoke.isPromise(value: any): boolean
	return Kinds.hasMethod(value, "andThen")
end

--- Gives a function that ends the wait, with or without an error, and one that waits for that.
local function newWait(): ((hasFailed: boolean, reason: any) -> (), (hint: string) -> ())
	local waiter: thread? = nil
	local outcome: { hasFailed: boolean, reason: any }? = nil
	local function settle(hasFailed: boolean, reason: any)
		outcome = outcome or { hasFailed = hasFailed, reason = reason }
		if waiter then
			-- Deferred, so that the code that called `done` runs on to its end first.
			task.defer(waiter)
			waiter = nil
		end
	end
	local function wait(hint: string)
		if not outcome then
			waiter, awaited = coroutine.running(), hint
			coroutine.yield()
			awaited = nil
		end
		if outcome and outcome.hasFailed then
			error(if outcome.reason == nil then "the promise was rejected" else outcome.reason, 0)
		end
	end
	return settle, wait
end

local function callWithDone(callback: Collector.Callback, context: any)
	local settle, wait = newWait()
	local calls = 0
	local returned = callback(context, function(reason: any)
		calls += 1
		if calls > 1 then
			-- The test may be over by now, so this fails whichever one is running.
			local message = "Expected done to be called once, but it was called multiple times."
			misuses[#misuses + 1] = { message = message, traceback = debug.traceback() }
		else
			settle(reason ~= nil and reason ~= false, reason)
		end
	end)
	if returned ~= nil then
		error(`a test cannot both take done and return something, but it returned {Printer.brief(returned)}`, 0)
	end
	wait("it takes a second parameter, `done`, and has not called it")
end

--- Yields until `callback` is over, and raises if it failed.
function Invoke.finish(callback: Collector.Callback, context: any, isHook: boolean)
	if type(callback) == "function" and debug.info(callback, "a") > 1 then
		return callWithDone(callback, context)
	end
	local returned = callback(context)
	if Invoke.isPromise(returned) then
		local settle, wait = newWait()
		returned:andThen(function()
			settle(false, nil)
		end, function(reason: any)
			settle(true, reason)
		end)
		wait("the promise that it returned has not settled")
	elseif returned ~= nil and not isHook then
		error(`a test can return only a promise or nil, but it returned {Printer.brief(returned)}`, 0)
	end
end

--- Runs a callback that `Declare` made.
function Invoke.run(callback: Collector.Callback, context: any, milliseconds: number): Host.Failure?
	awaited = nil
	local host = Host.get()
	-- To Jest, a timeout of 0 is none.
	local failure = if type(milliseconds) == "number" and milliseconds > 0
		then Failure.ofCall(host.callWithin(milliseconds / 1000, "Jest's timeout", callback, context))
		else Failure.ofCall(host.call(callback, context))
	if failure and awaited then
		failure.hint = awaited
	end
	return failure
end

return table.freeze(Invoke)
