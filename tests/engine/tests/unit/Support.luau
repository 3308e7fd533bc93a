local Support = { expect = require("@perilune").expect }

function Support.make(className, properties)
	local instance = Instance.new(className)
	for name, value in properties or {} do
		instance[name] = value
	end
	return instance
end

--- The first argument of each firing, or `true` if it has none.
function Support.record(signal)
	local seen = {}
	local connection = signal:Connect(function(value)
		table.insert(seen, if value == nil then true else value)
	end)
	return seen, connection
end

function Support.raises(text, callback, ...)
	local hasReturned, raised = pcall(callback, ...)
	Support.expect(hasReturned).toBe(false)
	Support.expect(raised).toBeA("string")
	Support.expect(raised).toContain(text)
end

function Support.assign(object, key, value)
	object[key] = value
end

return Support
