--!strict
local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Perilune = require("@perilune")
local expect, network = Perilune.expect, Perilune.network

return {
	["a client's message reaches the server"] = function()
		local remote = Instance.new("RemoteEvent")
		remote.Parent = ReplicatedStorage
		local senders: { Player } = {}
		remote.OnServerEvent:Connect(function(player: Player)
			table.insert(senders, player)
		end)

		network.client(function()
			remote:FireServer()
		end)
		network.flush()

		expect(senders).toEqual({ network.player() })
	end,
}
