local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Perilune = require(ReplicatedStorage.Perilune)
local expect, network = Perilune.expect, Perilune.network

return {
	["a win shows on the screen"] = function()
		local label = game:GetService("Players").LocalPlayer.PlayerGui.Score.TextLabel
		expect(label.Text).toBe("Wins: 0")
		local rival = network.join().player
		network.flush()
		for _ = 1, 3 do
			ReplicatedStorage.Strike:FireServer(rival)
			task.wait(1.1)
		end
		expect(label.Text).toBe("Wins: 1")
	end,
}
