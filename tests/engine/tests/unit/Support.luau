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

--- An anchored cube of two studs, unless `properties` says otherwise.
function Support.part(parent, x, y, z, properties)
	local part = Support.make("Part", { Anchored = true, Size = Vector3.one * 2, Position = Vector3.new(x, y, z) })
	for name, value in properties or {} do
		part[name] = value
	end
	part.Parent = parent
	return part
end

--- Checks a number or a vector, to within rounding.
function Support.near(actual, expected)
	local distance = if type(actual) == "number" then math.abs(actual - expected) else (actual - expected).Magnitude
	if not (distance < 1e-3) then
		error(`expected {expected}, got {actual}`, 2)
	end
end

--- Gives each test a folder in the workspace, and leaves nothing of it for the next.
function Support.inScenes(tests)
	local wrapped = {}
	for name, test in tests do
		wrapped[name] = function()
			local scene = Instance.new("Folder", workspace)
			local hasPassed, problem = pcall(test, scene)
			scene:Destroy()
			assert(hasPassed, problem)
		end
	end
	return wrapped
end

return Support
