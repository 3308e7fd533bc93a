--!strict
--- The Script that runs the server's specs in a playtest, and then has the client run its own.

local Order = require("./order")

local Players = game:GetService("Players")
local ReplicatedStorage = game:GetService("ReplicatedStorage")

local relay = script.Parent.Relay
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

local function runOnClient(request: string): string
	relay:FireClient(player, request)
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
	elseif order.mode == "play" then
		awaitClient(order.secondsToJoin)
	end
	local reports = {}
	if order.server then
		local run: (string) -> string = (require :: any)(ReplicatedStorage.PeriluneHarness.harness.main)
		table.insert(reports, run(order.server :: any))
	end
	if order.client then
		table.insert(reports, runOnClient(order.client :: any))
	end
	return reports
end)
