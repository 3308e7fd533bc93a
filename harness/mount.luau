--!strict
--- Lays a bundle over the running place. A Folder stands for each service, and for each instance
--- that no script can create.

local CLASS = "PeriluneClass"

local function fill(target: any, source: any)
	local kept: { [any]: boolean } = {}
	local incoming: { any } = {}
	for _, child in source:GetChildren() do
		local class = child:GetAttribute(CLASS)
		local fixed = class and target:FindFirstChildOfClass(class)
		if fixed then
			kept[fixed] = true
			fill(fixed, child)
		elseif not class then
			table.insert(incoming, child)
		end
	end
	for _, child in target:GetChildren() do
		if not kept[child] and child.ClassName ~= "Player" then
			-- Roblox refuses for those that it made itself.
			pcall(child.Destroy, child)
		end
	end
	source:SetAttribute(CLASS, nil)
	for name, value in source:GetAttributes() do
		target:SetAttribute(name, value)
	end
	for _, tag in source:GetTags() do
		target:AddTag(tag)
	end
	for _, child in incoming do
		child.Parent = target
	end
end

return function(bundle: any)
	for _, service in bundle:GetChildren() do
		fill(game:GetService(service:GetAttribute(CLASS)), service)
	end
end
