--!strict
--- What a Studio that perilune has launched does once its place is open.

local Edit = require("./edit")
local Link = require("./link")

local LOOKS, PAUSE = 40, 0.5

--- No event says that Studio is ready to play, but its own interface stops growing.
local function settle()
	local interface, previous = game:GetService("CoreGui"), -1
	for _ = 1, LOOKS do
		local size = #interface:GetDescendants()
		if size == previous then
			return
		end
		previous = size
		task.wait(PAUSE)
	end
end

return function(port: number, secret: string, secondsWithoutYielding: number)
	local scriptContext = game:GetService("ScriptContext")
	pcall(settle)
	pcall(function()
		scriptContext:SetTimeout(secondsWithoutYielding)
	end)
	Edit.serve(Link.dial(port, secret) or error(`could not reach perilune on port {port}`, 0))
end
