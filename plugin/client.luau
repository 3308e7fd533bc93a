--!strict
--- The Script that runs the client's specs. A client cannot reach perilune, so the server relays.

if not game:IsLoaded() then
	game.Loaded:Wait()
end

local relay = script.Parent:WaitForChild("Relay")
relay.OnClientEvent:Connect(function(request: string)
	local isDone, result = pcall(function(): string
		return (require :: any)(game:GetService("ReplicatedStorage").PeriluneHarness.harness.main)(request)
	end)
	relay:FireServer(isDone, tostring(result))
end)
relay:FireServer()
