local DataStoreService = game:GetService("DataStoreService")
local MemoryStoreService = game:GetService("MemoryStoreService")
local MessagingService = game:GetService("MessagingService")
local Players = game:GetService("Players")
local Perilune = require("@perilune")
local expect, network, world = Perilune.expect, Perilune.network, Perilune.world

local function store()
	return DataStoreService:GetDataStore("Servers")
end

local function jobId()
	return game.JobId
end

local function increment(key)
	return store():UpdateAsync(key, function(count)
		return (count or 0) + 1
	end)
end

return {
	["a server has its own tree, globals, players, id and clock"] = function()
		task.wait(10)
		local server = world.server()
		local client = server.join()
		server.run(function()
			_G.isOther = true
			Instance.new("Folder", workspace).Name = "OnlyThere"
			expect(Players:GetPlayers()).toEqual({ client.player })
			expect(network.player()).toBe(client.player)
			expect(time()).toBeLessThan(1)
		end)
		expect(client.run(function()
			return workspace.OnlyThere.Name
		end)).toBe("OnlyThere")
		expect(workspace:FindFirstChild("OnlyThere")).toBeNil()
		expect(_G.isOther).toBeNil()
		expect(Players:GetPlayers()).toEqual({})
		expect(#server.run(jobId)).toBe(36)
		expect(client.run(jobId)).toBe(server.run(jobId))
		expect(world.server().run(jobId)).never.toBe(server.run(jobId))
	end,

	["servers share stores and messages, but not caches"] = function()
		local server, heard = world.server(), {}
		server.run(function()
			MessagingService:SubscribeAsync("News", function(message)
				table.insert(heard, { message.Data, game.JobId })
			end)
			MemoryStoreService:GetHashMap("Map"):SetAsync("key", 3, 60)
			store():SetAsync("cached", 1)
		end)
		expect(MemoryStoreService:GetHashMap("Map"):GetAsync("key")).toBe(3)
		expect(increment("cached")).toBe(2)
		expect(server.run(function()
			return (store():GetAsync("cached"))
		end)).toBe(1)
		MessagingService:PublishAsync("News", "hello")
		task.wait(2)
		expect(heard).toEqual({ { "hello", server.run(jobId) } })
	end,

	["updates from many servers all count"] = function()
		for _ = 1, 5 do
			world.server().run(task.spawn, increment, "raced")
		end
		task.wait(10)
		expect(world.dataStores.read("Servers", "raced")).toBe(5)
	end,

	["a fault strikes on whichever server calls"] = function()
		local first, second = world.server(), world.server()
		world.dataStores.fail({ when = "after", times = 1, key = "faulty" })
		expect((first.run(pcall, increment, "faulty"))).toBe(false)
		world.dataStores.fail({ times = 1, key = "faulty" })
		expect((second.run(pcall, increment, "faulty"))).toBe(false)
		local restore, started = world.dataStores.slow(3), os.clock()
		expect((second.run(increment, "faulty"))).toBe(2)
		restore()
		expect(os.clock() - started).toBeGreaterThan(6)
	end,

	["a shutdown warns scripts, and a crash does not"] = function()
		for ending, expected in { shutdown = { "removing", "closing" }, crash = {} } do
			local server, seen = world.server(), {}
			server.join()
			server.run(function()
				Players.PlayerRemoving:Connect(function()
					table.insert(seen, "removing")
				end)
				game:BindToClose(function()
					task.wait(1)
					table.insert(seen, "closing")
				end)
				task.delay(2, table.insert, seen, "late")
			end)
			server[ending]()
			task.wait(5)
			expect(seen).toEqual(expected)
		end
	end,

	["after a crash, only a write that was already sent lands"] = function()
		local server = world.server()
		server.run(task.spawn, function()
			task.spawn(store().SetAsync, store(), "sent", true)
			task.spawn(increment, "reading")
			server.crash()
			store():SetAsync("late", true)
		end)
		task.wait(5)
		expect(world.dataStores.read("Servers", "sent")).toBe(true)
		expect(world.dataStores.read("Servers", "reading")).toBeNil()
		expect(world.dataStores.read("Servers", "late")).toBeNil()
	end,
}
