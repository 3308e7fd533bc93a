local Support = require("./Support")
local expect, make, record, raises = Support.expect, Support.make, Support.record, Support.raises

local function isDeferred()
	local event = make("BindableEvent")
	local seen = record(event.Event)
	event:Fire()
	return #seen == 0
end

return {
	["a move tells only the ancestors that it affects"] = function()
		local root = make("Folder")
		local left, right = make("Folder", { Parent = root }), make("Folder", { Parent = root })
		local item = make("Folder", { Parent = left })
		local onRoot, leaving, arriving =
			record(root.DescendantAdded), record(left.DescendantRemoving), record(right.ChildAdded)
		item.Parent = right
		task.wait()
		expect({ onRoot, leaving, arriving }).toEqual({ {}, { item }, { item } })
	end,

	["Changed fires for what changed, views included, and not for the same value"] = function()
		local part = make("Part")
		local changed = record(part.Changed)
		part.Transparency = 0
		part.Position = Vector3.yAxis
		task.wait()
		expect(changed).toEqual({ "CFrame", "Position" })
	end,

	["Destroying sees the parent only when it is immediate"] = function()
		local item, parent = make("Folder", { Parent = workspace }), "never fired"
		item.Destroying:Connect(function()
			parent = item.Parent
		end)
		item:Destroy()
		task.wait()
		expect(parent).toBe(if isDeferred() then nil else workspace)
	end,

	["Disconnect drops a queued call"] = function()
		local event = make("BindableEvent")
		local seen, connection = record(event.Event)
		event:Fire()
		connection:Disconnect()
		task.wait()
		expect(#seen).toBe(if isDeferred() then 0 else 1)
	end,

	["a bindable copies tables, and keeps functions"] = function()
		local echo = make("BindableFunction", {
			OnInvoke = function(...)
				return ...
			end,
		})
		expect({ echo:Invoke({ [1] = 1, key = 2 }, { [true] = 1 }, print) }).toEqual({ { 1 }, { ["true"] = 1 }, print })
		local loop = {}
		loop.next = loop
		raises("cyclic", echo.Invoke, echo, loop)
	end,

	["Invoke waits for a callback, and raises its error"] = function()
		local bindable = make("BindableFunction")
		task.delay(1, Support.assign, bindable, "OnInvoke", function()
			task.wait(1)
			error("refused")
		end)
		raises("refused", bindable.Invoke, bindable)
	end,

	["tags are tracked as instances enter and leave the game"] = function()
		local tags = game:GetService("CollectionService")
		local added, removed =
			record(tags:GetInstanceAddedSignal("Lava")), record(tags:GetInstanceRemovedSignal("Lava"))
		local first = record(tags.TagAdded)
		local holder = make("Folder")
		local pool = make("Part", { Parent = holder })
		pool:AddTag("Lava")
		holder.Parent = workspace
		expect(tags:GetTagged("Lava")).toEqual({ pool })
		holder:Destroy()
		task.wait()
		expect({ added, removed, first, tags:GetTagged("Lava") }).toEqual({ { pool }, { pool }, { "Lava" }, {} })
	end,
}
