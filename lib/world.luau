--!strict
--- `world`: the life of the game that a spec runs in.

local Cloud = require("./cloud")
local Host = require("../runtime/host")
local Marketplace = require("./marketplace")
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

return table.freeze(world)
