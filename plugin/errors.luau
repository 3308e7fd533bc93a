--!strict
--- The errors that nothing caught on this side of a playtest. Roblox does not tell the other side,
--- where a spec may have fired the remote whose handler raised one.

export type Raised = { message: string, trace: string }

local MAX_KEPT = 1000

--- A script may raise the same error in every frame.
local kept: { Raised }, isKept: { [string]: boolean } = {}, {}
game:GetService("ScriptContext").Error:Connect(function(message: string, trace: string)
	if #kept < MAX_KEPT and not isKept[message .. trace] then
		isKept[message .. trace] = true
		table.insert(kept, { message = message, trace = trace })
	end
end)

local function forget()
	kept, isKept = {}, {}
end

--- The errors since the last call. Remotes that were sent before it are first given a frame to be handled.
local function take(): { Raised }
	task.wait()
	local taken = kept
	forget()
	return taken
end

return table.freeze({ take = take, forget = forget })
