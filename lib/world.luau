--!strict
--- `world`: the life of the game that a spec runs in.

local Cloud = require("./cloud")
local Host = require("../runtime/host")
local Marketplace = require("./marketplace")
local Platform = require("./platform")
local Servers = require("./servers")

local world = { dataStores = Cloud.dataStores, memoryStores = Cloud.memoryStores, messaging = Cloud.messaging }

world.marketplace = Marketplace
world.server = Servers.add

--- Starts the game's Scripts, and the LocalScripts of each client that has joined or joins later.
function world.boot()
	local simulator = Host.simulator()
	simulator.boot(simulator.server())
end

--- Removes the players, and waits up to 30 seconds for the `BindToClose` functions.
function world.shutdown()
	local simulator = Host.simulator()
	simulator.shutdown(simulator.server())
end

world.touch, world.endTouch = Platform.touch, Platform.endTouch
world.user, world.badge, world.filterWords = Platform.user, Platform.badge, Platform.filterWords
world.teleports, world.http = Platform.teleports, Platform.http
world.standIn, world.fire = Platform.standIn, Platform.fire

return table.freeze(world)
