-- perilune writes these snapshots, and the real Jest must then accept them.
local packages = game:GetService("ReplicatedStorage").node_modules["@rbxts-js"]
local JestGlobals = require(packages.JestGlobals)
local Polyfill, RegExp = require(packages.LuauPolyfill), require(packages.RegExp)
local expect, it, jest = JestGlobals.expect, JestGlobals.it, JestGlobals.jest

local function snapshots(name, values)
	it(`PASS: {name}`, function()
		for _, value in values do
			expect(value).toMatchSnapshot()
		end
	end)
end

local loop = {}
loop.self = loop
snapshots("leaves", { 0 / 0, -math.huge, 1e100, true, 'a "b" \\ c\r\nd', "]]", print, Polyfill.Symbol("x") })
snapshots("tables", { {}, { 1, { 2 } }, { [1] = 1, extra = 2 }, { [10] = 1, [9] = 2, [true] = 3, b = 4 }, loop })
snapshots("datatypes", {
	Vector3.new(1, 2.5, 3),
	CFrame.new(1, 2, 3),
	Color3.new(1, 0, 0),
	UDim2.new(0, 1, 1, 2),
	Enum.Material.Wood,
	DateTime.fromUnixTimestampMillis(1500),
})
snapshots("classes", {
	Polyfill.Error.new("bad"),
	RegExp("a.b", "i"),
	{
		toJSON = function()
			return { converted = true }
		end,
	},
})

local function Label() end
local function element(kind, props)
	return { ["$$typeof"] = 0xeac7, type = kind, props = props or {} }
end
snapshots("elements", {
	element("Frame"),
	element("Frame", { Name = "a", Size = UDim2.new(), Data = { 1 }, children = { element(Label), "a < b" } }),
	element(0xeacb, { children = element({ ["$$typeof"] = 0xead3, type = Label }) }),
	{ ["$$typeof"] = Polyfill.Symbol.for_("react.test.json"), type = "Frame", props = { Visible = true } },
})

local folder, coins, link = Instance.new("Folder"), Instance.new("IntValue"), Instance.new("ObjectValue")
coins.Name, coins.Value, coins.Parent = "Coins", 3, folder
link.Name, link.Value, link.Parent = "Best", coins, folder
snapshots("instances", { folder, { coins }, Instance.new("UIPadding") })

local called = jest.fn().mockName("save").mockReturnValue(1)
called("a", nil)
snapshots("mocks", { called, (jest.fn()) })

it("PASS: property matchers and hints", function()
	local save = { id = math.random(), bag = { name = "ab", items = { 1, 2 }, size = 2 } }
	expect(save).toMatchSnapshot({
		id = expect.any("number"),
		bag = { name = expect.stringContaining("a"), items = { expect.anything(), 2 } },
	}, "a hint")
	expect(function()
		error("plain", 0)
	end).toThrowErrorMatchingSnapshot()
end)

it("PASS: serializers of both kinds", function()
	expect.addSnapshotSerializer({
		test = function(value)
			return type(value) == "table" and value.coins ~= nil
		end,
		serialize = function(value, config, indentation, depth, refs, printer)
			return `Purse {printer(value.coins, config, indentation, depth, refs)}`
		end,
	})
	expect.addSnapshotSerializer({
		test = function(value)
			return type(value) == "table" and value.inner ~= nil
		end,
		print = function(value, serialize, indent)
			return `Box\n{indent(serialize(value.inner))}`
		end,
	})
	expect({ { coins = { 1 } }, { inner = { 2 } } }).toMatchSnapshot()
end)
