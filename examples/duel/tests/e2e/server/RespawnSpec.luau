local Players = game:GetService("Players")
local expect = require(game:GetService("ReplicatedStorage").Perilune).expect

return {
	["a fallen player comes back whole"] = function()
		local player = Players:GetPlayers()[1]
		player.Character.Humanoid.Health = 0
		expect(player.CharacterAdded:Wait().Humanoid.Health).toBe(100)
	end,
}
