--!strict
--- A real place cannot be made afresh for each job. What a job added to it can at least be removed.

local SERVICES = {
	"Workspace",
	"Lighting",
	"ReplicatedFirst",
	"ReplicatedStorage",
	"ServerScriptService",
	"ServerStorage",
	"SoundService",
	"StarterGui",
	"StarterPack",
	"StarterPlayer",
	"Teams",
}

--- Gives a function that destroys the instances added since, and empties `_G` and `shared`.
local function watch(): () -> ()
	local isOriginal: { [any]: boolean }, added: { any } = {}, {}
	for _, name in SERVICES do
		local service = game:GetService(name)
		for _, instance in service:GetDescendants() do
			isOriginal[instance] = true
		end
		service.DescendantAdded:Connect(function(instance: any)
			if not isOriginal[instance] then
				table.insert(added, instance)
			end
		end)
	end
	return function()
		local leftovers = added
		added = {}
		for _, instance in leftovers do
			pcall(instance.Destroy, instance)
		end
		for _, globals in { _G :: any, shared } do
			pcall(table.clear, globals)
		end
	end
end

return table.freeze({ watch = watch })
