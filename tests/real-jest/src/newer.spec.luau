-- What Jest Roblox 3.19 documents, and the build on npm lacks. Only ours runs this file.
local packages = game:GetService("ReplicatedStorage").node_modules["@rbxts-js"]
local JestGlobals = require(packages.JestGlobals)
local Set = require(packages.LuauPolyfill).Set
local expect, it, jest = JestGlobals.expect, JestGlobals.it, JestGlobals.jest

jest.retryTimes(2)

for verdict, needed in { PASS = 3, FAIL = 4 } do
	local attempts = 0
	it(`{verdict}: needs {needed} attempts`, function()
		attempts += 1
		assert(attempts == needed, "not yet")
	end)
end

it("PASS: a Set has no order", function()
	expect(Set.new({ 1, { 2 } })).toEqual(Set.new({ { 2 }, 1 }))
	expect(Set.new({ 1 })).never.toEqual(Set.new({ 1, 2 }))
	expect(Set.new({ 7 })).toContain(7)
end)

it("PASS: closeTo and callable", function()
	expect({ 0.301, print, 1 }).toEqual({ expect.closeTo(0.3), expect.callable(), expect.never.callable() })
end)
