local JestGlobals = require(game:GetService("ReplicatedStorage").DevPackages.JestGlobals)
local afterEach, expect, it, jest = JestGlobals.afterEach, JestGlobals.expect, JestGlobals.it, JestGlobals.jest

afterEach(function()
	jest.useRealTimers()
	jest.unmock(script.Parent.Prices)
end)

it.each({ { "potion", 50 }, { "sword", 600 } })("charges for two of %s", function(item, total)
	expect(require(script.Parent.Sale).buy(item, 2)).toMatchObject({ total = total })
end)

it("prints a receipt", function()
	expect(require(script.Parent.Sale).buy("potion", 3)).toMatchSnapshot()
end)

it("sells only what has a price", function()
	jest.mock(script.Parent.Prices, function()
		return {}
	end)
	expect(function()
		require(script.Parent.Sale).buy("sword", 1)
	end).toThrow("not for sale")
end)

it("ends a sale on time", function()
	jest.useFakeTimers()
	local Sale = require(script.Parent.Sale)
	Sale.start(0.5, 3600)
	expect(Sale.buy("sword", 1).total).toBe(150)
	jest.advanceTimersByTime(3600 * 1000)
	expect(Sale.buy("sword", 1).total).toBe(300)
end)
