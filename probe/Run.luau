--!strict
--- What perilune assumes of Studio's Run mode.

local RunService = game:GetService("RunService")

return {
	["a script can start Run, which has no player"] = function()
		assert(RunService:IsStudio() and RunService:IsRunning(), "this is not a playtest")
		assert(#game:GetService("Players"):GetPlayers() == 0, "there is a player")
	end,
	["physics steps"] = function()
		RunService.Stepped:Wait()
	end,
}
