--!strict

local Prices = require(script.Parent.Prices)

export type Receipt = { item: string, count: number, total: number }

local Sale = {}

local discount = 0

function Sale.start(share: number, seconds: number)
	discount = share
	task.delay(seconds, function()
		discount = 0
	end)
end

function Sale.buy(item: string, count: number): Receipt
	local price = Prices[item] or error(`{item} is not for sale`)
	return { item = item, count = count, total = price * count * (1 - discount) }
end

return Sale
