-- `benches/run crowd` times this.

local RunService = game:GetService("RunService")
local Perilune = require("@perilune")
local expect, network = Perilune.expect, Perilune.network

local CLIENTS, SECONDS = 50, 60

return {
	["50 clients fire a remote every frame for a minute"] = function()
		local remote, received = Instance.new("RemoteEvent"), 0
		remote.Parent = game:GetService("ReplicatedStorage")
		remote.OnServerEvent:Connect(function(_, input)
			received += input.steps
		end)
		for _ = 1, CLIENTS do
			network.join().run(function()
				RunService.Heartbeat:Connect(function(delta)
					remote:FireServer({ steps = 1, delta = delta, direction = Vector3.xAxis })
				end)
			end)
		end
		network.flush(SECONDS * 60 + 1)
		expect(received).toBe(CLIENTS * SECONDS * 60)
		print(`{received} received`)
	end,
}
