local Perilune = require("@perilune")
local Support = require("./Support")
local expect, raises, network, world = Support.expect, Support.raises, Perilune.network, Perilune.world
local DataStoreService = game:GetService("DataStoreService")

local function addOne(count)
	return (count or 0) + 1
end

return {
	["a call can fail before its write lands, or after"] = function()
		local store = DataStoreService:GetDataStore("when")
		world.dataStores.write("when", 7, 10)
		world.dataStores.fail({ times = 1 })
		raises("502", store.UpdateAsync, store, 7, addOne)
		expect(world.dataStores.read("when", 7)).toBe(10)
		world.dataStores.fail({ when = "after", times = 1 })
		expect(store:GetAsync(7)).toBe(10)
		raises("502", store.UpdateAsync, store, 7, addOne)
		expect({ world.dataStores.read("when", 7), (store:GetAsync(7)) }).toEqual({ 11, 10 })
		expect(store:UpdateAsync(7, addOne)).toBe(12)
	end,

	["a fault keeps to its filter, until it is ended"] = function()
		local store = DataStoreService:GetOrderedDataStore("filter", "weekly")
		local restore = world.dataStores.fail({ name = "filter", key = 1, method = "SetAsync" })
		raises("502", store.SetAsync, store, 1, 5)
		store:SetAsync(2, 5)
		store:IncrementAsync(1)
		DataStoreService:GetDataStore("other"):SetAsync(1, 5)
		restore()
		store:SetAsync(1, 6)
		expect(world.dataStores.read("filter", 1, { scope = "weekly", ordered = true })).toBe(6)
		raises('no method "SetAsnyc"', world.dataStores.fail, { method = "SetAsnyc" })
		raises('no option "store"', world.dataStores.slow, 1, { store = "filter" })
	end,

	["a slow write lands halfway through its call"] = function()
		local store, isDone = DataStoreService:GetDataStore("slow"), false
		local restore = world.dataStores.slow(10)
		task.spawn(function()
			store:SetAsync("k", 1)
			isDone = true
		end)
		restore()
		for _, expected in { { false }, { false, 1 }, { true, 1 } } do
			task.wait(4)
			expect({ isDone, world.dataStores.read("slow", "k") }).toEqual(expected)
		end
	end,

	["memory stores and messaging have faults of their own"] = function()
		local map = game:GetService("MemoryStoreService"):GetHashMap("map")
		local messaging = game:GetService("MessagingService")
		world.memoryStores.fail({ when = "after", times = 1 })
		world.messaging.fail({ name = "topic", times = 1 })
		raises("InternalError", map.SetAsync, map, "k", 1, 60)
		raises("internal error", messaging.PublishAsync, messaging, "topic", 1)
		expect(map:GetAsync("k")).toBe(1)
	end,

	["a client is refused, and its player raises the server's budget"] = function()
		network.client(function()
			local stores, memory = game:GetService("DataStoreService"), game:GetService("MemoryStoreService")
			local messaging = game:GetService("MessagingService")
			raises("from client", stores.GetDataStore, stores, "any")
			raises("InvalidClientAccess", memory.GetQueue, memory, "any")
			raises("by a server", messaging.PublishAsync, messaging, "any", 1)
		end)
		DataStoreService:SetRateLimitForRequestType("StandardList", 0, 0)
		DataStoreService:SetRateLimitForRequestType("StandardList", 1, 6)
		task.wait(61)
		expect(DataStoreService:GetRequestBudgetForRequestType("StandardList")).toBe(7)
	end,
}
