--!strict
--- What perilune assumes of an Open Cloud task.

local RunService = game:GetService("RunService")

return {
	["it is a server with no player, and not Studio"] = function()
		assert(RunService:IsServer() and not RunService:IsStudio(), "RunService says otherwise")
		assert(#game:GetService("Players"):GetPlayers() == 0, "there is a player")
	end,
	["physics never steps"] = function()
		local steps = 0
		local connection = RunService.Stepped:Connect(function()
			steps += 1
		end)
		task.wait(0.2)
		connection:Disconnect()
		assert(steps == 0, "Stepped fired")
	end,
}
