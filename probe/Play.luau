--!strict
--- What perilune assumes of the client in Studio's Play.

return {
	["a script can start Play, and the server relays for its client"] = function()
		assert(game:GetService("Players").LocalPlayer, "this is not a client")
	end,
	["frames are drawn, even while Studio is hidden"] = function()
		game:GetService("RunService").RenderStepped:Wait()
	end,
}
