local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Perilune = require(ReplicatedStorage.Perilune)
local expect, network, world = Perilune.expect, Perilune.network, Perilune.world

return {
	["a strike from out of reach does nothing"] = function()
		world.boot()
		local ada, bob = network.join(), network.join()
		ada.run(function()
			ada.player.Character.HumanoidRootPart.CFrame = CFrame.new(100, 3, 0)
			ReplicatedStorage.Strike:FireServer(bob.player)
		end)
		network.flush()
		expect(bob.player.Character.Humanoid.Health).toBe(100)
	end,

	["a flood of strikes lands once"] = function()
		world.boot()
		local ada, bob = network.join(), network.join()
		for _ = 1, 10 do
			ada.run(function()
				ReplicatedStorage.Strike:FireServer(bob.player)
			end)
		end
		network.flush()
		expect(bob.player.Character.Humanoid.Health).toBe(50)
	end,
}
