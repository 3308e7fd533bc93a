--!strict
--- The Script that runs the client's specs. A client cannot reach perilune, so the server relays.

if not game:IsLoaded() then
	game.Loaded:Wait()
end

local Errors = require("./errors")

-- Only a place that perilune built has one.
local listener = game:GetService("ReplicatedFirst"):FindFirstChild("PeriluneListener")
local take: typeof(Errors.take) = if listener then (require :: any)(listener.errors).take else Errors.take

local relay, takeErrors = script.Parent:WaitForChild("Relay"), script.Parent:WaitForChild("TakeErrors")
takeErrors.OnClientInvoke = take
relay.OnClientEvent:Connect(function(request: string, options: any)
	function options.takeErrorsElsewhere(): { Errors.Raised }
		return takeErrors:InvokeServer()
	end
	for _, raised in take() do
		table.insert(options.bootErrors, raised)
	end
	local isDone, result = pcall(function(): string
		return (require :: any)(game:GetService("ReplicatedStorage").PeriluneHarness.harness.main)(request, options)
	end)
	relay:FireServer(isDone, tostring(result))
end)
relay:FireServer()
