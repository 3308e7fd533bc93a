local packages = game:GetService("ReplicatedStorage").node_modules["@rbxts-js"]
local JestGlobals = require(packages.JestGlobals)
local describe, it = JestGlobals.describe, JestGlobals.it

it("SKIP: outside the focus", error)
it.only("PASS: focused", function() end)
describe.only("a focused block", function()
	it("PASS: inside it", function() end)
	describe("and deeper", function()
		it("PASS: inside both", function() end)
	end)
end)
describe.only("a focused block with a focused test", function()
	it("SKIP: beside it", error)
	it.only("PASS: itself", function() end)
end)
