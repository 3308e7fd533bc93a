--!strict
--- What perilune assumes of every real engine. `perilune doctor --engine` runs the specs of this folder.

return {
	["Heartbeat fires, and task.wait follows the clock"] = function()
		game:GetService("RunService").Heartbeat:Wait()
		assert(task.wait(0.1) >= 0.09, "the wait ended early")
	end,
	["an error begins with its script and line"] = function()
		local _, message = (pcall :: any)(function()
			error("here")
		end)
		assert(string.find(message, ":%d+: here$"), message)
	end,
	["an empty table is encoded as an array"] = function()
		assert(game:GetService("HttpService"):JSONEncode({}) == "[]", "it was not")
	end,
}
