-- A pool of awkward values by type, which grows with whatever calls return.

local Arbitrary = require("./Arbitrary")

local pick = Arbitrary.pick
local NAN, HUGE = 0 / 0, math.huge
local NUMBERS =
	{ 0, 1, 1, 2, 3, 10, -1, 0.5, 1e-40, 255, 2 ^ 31, -2 ^ 31, 2 ^ 53, 2 ^ 63, -2 ^ 63, 3e38, 1e300, HUGE, -HUGE, NAN }
local FIELDS = string.split("Position Size CFrame Value Name Transparency Url Method Body count key sortKey", " ")
local USUAL =
	{ "number", "number", "number", "string", "string", "Instance", "Vector3", "table", "boolean", "function" }

local Values = { byType = {} }
local byType, types, isKnown = Values.byType, {}, {}

function Values.add(...)
	for index = 1, select("#", ...) do
		local value = select(index, ...)
		local name = typeof(value)
		local isObject = type(value) == "userdata" and not isKnown[value]
		if isObject and (name == "Instance" or #(byType[name] or {}) < 20) then
			if not byType[name] then
				byType[name] = {}
				table.insert(types, name)
			end
			isKnown[value] = true
			table.insert(byType[name], value)
		end
	end
end

local function number()
	return if math.random(2) == 1 then math.random(3) else pick(NUMBERS)
end

local makers = { number = number }

function makers.string()
	return pick({
		"a",
		"a",
		"",
		"Part",
		"en-us",
		pick({ "json", "toml", "yaml", "gzip", "lz4", "brotli", "sha1" }),
		"é😀",
		"\255\0",
		string.rep("é", 200),
		pick(FIELDS),
		Arbitrary.text(),
	})
end

function makers.boolean()
	return math.random(2) == 1
end

function makers.Vector3()
	return pick({ Vector3.zero, Vector3.one, Arbitrary.vector(), Vector3.new(number(), number(), number()) })
end

function makers.CFrame()
	local skewed = CFrame.new(0, 0, 0, number(), 0, 0, 0, number(), 0, number(), 0, 1)
	return pick({ Arbitrary.frame(), CFrame.new(makers.Vector3()), CFrame.Angles(number(), 0, 0), skewed })
end

function makers.buffer()
	return buffer.fromstring(makers.string())
end

function makers.table()
	local result, shape = {}, math.random(6)
	for index = 1, math.random(0, 3) do
		result[if shape <= 3 then index else pick(FIELDS)] = Values.any()
	end
	result.cycle = if shape == 6 then result else nil
	return result
end

makers["function"] = function()
	local result = Values.any()
	return function()
		return result
	end
end

function Values.instancesOf(class)
	local found = {}
	for _, instance in byType.Instance or {} do
		-- One side of the network lacks some of the other's instances.
		local _, isOfClass = pcall(game.IsA, instance, class)
		table.insert(found, if isOfClass == true then instance else nil)
	end
	return found
end

function makers.Instance()
	return Values.of(pick({ "Player", "Part", "Object" }))
end

--- Of that type, class or enum, if there is one.
function Values.of(name)
	local item = string.match(name, "^array of (%w+)s$")
	if name == "nil" then
		return nil
	elseif item then
		return { Values.of(item), Values.of(item) }
	elseif makers[name] then
		return makers[name]()
	elseif byType[name] then
		return pick(byType[name])
	end
	local isEnum, items = pcall(function()
		return Enum[name]:GetEnumItems()
	end)
	items = if isEnum then items else Values.instancesOf(name)
	return if #items > 0 then pick(items) else nil
end

function Values.any()
	return Values.of(pick({ pick(USUAL), pick(USUAL), pick(USUAL), pick(types), pick({ "nil", "buffer", "CFrame" }) }))
end

for _ = 1, 4 do
	local x, y = number(), number()
	Values.add(Vector2.new(x, y), UDim.new(x, y), UDim2.new(x, y, y, x), Color3.new(x, y, 0), Rect.new(0, 0, x, y))
	Values.add(Ray.new(makers.Vector3(), makers.Vector3()), Region3.new(makers.Vector3(), makers.Vector3()))
	Values.add(select(2, pcall(TweenInfo.new, x, Enum.EasingStyle.Back, Enum.EasingDirection.In, y, true, number())))
end
Values.add(TweenInfo.new(), RaycastParams.new(), OverlapParams.new(), BrickColor.new(1), NumberRange.new(1))
Values.add(NumberSequence.new(1), ColorSequence.new(Color3.new()), DateTime.now(), Enum.KeyCode.A, Enum.Material)
Values.add(Font.fromEnum(Enum.Font.Arial), PhysicalProperties.new(1, 1, 1), CFrame.identity, newproxy())

return Values
