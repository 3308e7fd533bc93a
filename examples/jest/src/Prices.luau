--!strict

local Prices: { [string]: number } = { potion = 25, sword = 300 }

return Prices
