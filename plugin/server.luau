--!strict
--- The Script that runs the server's specs in a playtest, and then has the client run its own.

local Errors = require("./errors")
local Order = require("./order")

local Players = game:GetService("Players")
local ReplicatedStorage = game:GetService("ReplicatedStorage")

local relay, takeErrors = script.Parent.Relay, script.Parent.TakeErrors
takeErrors.OnServerInvoke = Errors.take

local player: any, answer: { isDone: boolean, text: string }? = nil, nil
relay.OnServerEvent:Connect(function(sender: any, isDone: boolean?, text: string)
	player = sender
	if isDone ~= nil then
		answer = { isDone = isDone, text = text }
	end
end)

local function awaitClient(seconds: number)
	local waited = 0
	while not player or Players.CharacterAutoLoads and not player.Character do
		if waited > seconds then
			error(`no player joined the playtest in {seconds} seconds`, 0)
		end
		waited += task.wait()
	end
end

--- A spec may have kicked the player.
local function takeClientsErrors(): { Errors.Raised }
	local hasAnswered, errors = pcall(takeErrors.InvokeClient, takeErrors, player)
	return if hasAnswered then errors else {}
end

local function runOnClient(request: string, options: any): string
	relay:FireClient(player, request, options)
	while not answer and player.Parent do
		task.wait()
	end
	local given = answer or { isDone = false, text = "the player left before the client's specs had finished" }
	return if given.isDone then given.text else error(given.text, 0)
end

local order = Order.get()
Order.finish(order and order.id, function(): { string }
	if not order then
		error("the playtest was not given its arguments", 0)
	end
	local isPlaying, bootErrors = order.mode == "play", {} :: { Errors.Raised }
	if isPlaying then
		awaitClient(order.secondsToJoin)
		bootErrors = takeClientsErrors()
		for _, raised in Errors.take() do
			table.insert(bootErrors, raised)
		end
	end
	local reports, lastStart = {}, os.clock() + order.secondsToStartFiles
	if order.server then
		local run: (string, any) -> string = (require :: any)(ReplicatedStorage.PeriluneHarness.harness.main)
		local options = {
			seconds = order.secondsToStartFiles,
			bootErrors = bootErrors,
			takeErrorsElsewhere = if isPlaying then takeClientsErrors else nil,
		}
		table.insert(reports, run(order.server :: any, options))
		-- The server's specs have answered for these.
		Errors.forget()
	end
	local seconds = lastStart - os.clock()
	if order.client and (seconds > 0 or not order.server) then
		table.insert(reports, runOnClient(order.client :: any, { seconds = seconds, bootErrors = bootErrors }))
	end
	return reports
end)
