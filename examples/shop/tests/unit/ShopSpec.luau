-- Run these with `perilune test --repeat 100`, so that the saves land in many orders.

local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Perilune = require(ReplicatedStorage.Perilune)
local expect, world = Perilune.expect, Perilune.world
local marketplace = world.marketplace

local HUNDRED_COINS = 1001
marketplace.describeProduct(HUNDRED_COINS, { Name = "100 coins", PriceInRobux = 25 })

local function joinNewServer(userId)
	local server = world.server()
	server.boot()
	return server.join({ userId = userId }), server
end

-- Comes back on another server, where the saved coins and those on screen must agree.
local function expectCoinsOnReturn(userId, coins)
	local client = joinNewServer(userId)
	task.wait(10)
	expect(world.dataStores.read("Accounts", userId).coins).toBe(coins)
	expect(marketplace.unresolved(userId)).toEqual({})
	client.run(function()
		expect(client.player:GetAttribute("Coins")).toBe(coins)
	end)
end

return {
	["leaving during a load gives the welcome coins once"] = function()
		local restore = world.dataStores.slow(1)
		local client = joinNewServer(1)
		task.wait(0.5)
		client.leave()
		restore()
		expectCoinsOnReturn(1, 50)
	end,

	["a receipt that repeats pays once"] = function()
		local client = joinNewServer(2)
		marketplace.loseNextGrant()
		local purchase = marketplace.buyProduct(client, HUNDRED_COINS)
		task.wait(5)
		expect(marketplace.unresolved(2)).toEqual({ purchase })
		client.leave()
		expectCoinsOnReturn(2, 150)
	end,

	["a crash during a save loses no purchase"] = function()
		local client, server = joinNewServer(3)
		task.wait(5)
		marketplace.buyProduct(client, HUNDRED_COINS)
		task.wait(0.2)
		server.crash()
		expectCoinsOnReturn(3, 150)
	end,

	["a save that lands but reports failure charges once"] = function()
		local client = joinNewServer(4)
		task.wait(5)
		world.dataStores.fail({ when = "after", times = 1, key = 4 })
		client.run(function()
			ReplicatedStorage.BuySword:FireServer()
		end)
		task.wait(5)
		client.leave()
		expectCoinsOnReturn(4, 20)
	end,
}
