local packages = game:GetService("ReplicatedStorage").node_modules["@rbxts-js"]
local JestGlobals = require(packages.JestGlobals)
local it, jest = JestGlobals.it, JestGlobals.jest

jest.retryTimes(2)

for verdict, needed in { PASS = 3, FAIL = 4 } do
	local attempts = 0
	it(`{verdict}: needs {needed} attempts`, function()
		attempts += 1
		assert(attempts == needed, "not yet")
	end)
end
