--!strict
--- The handle to a further server, which `world.server` gives.

local Host = require("../runtime/host")
local Realms = require("./realms")

export type Server = {
	--- Runs a function as this server, and returns its results.
	run: <A..., R...>(callback: (A...) -> R..., A...) -> R...,
	join: (options: Realms.JoinOptions?) -> Realms.Client,
	boot: () -> (),
	shutdown: () -> (),
	--- Stops it at once, with no `PlayerRemoving` and no `BindToClose`.
	crash: () -> (),
}

--- Starts another server, on the same data stores, memory stores, messaging and purchases.
local function add(): Server
	local simulator = Host.simulator()
	local server = simulator.addServer()
	local function run(callback: any, ...: any): ...any
		return Realms.run(server, callback, ...)
	end
	local handle: Server = {
		run = run :: any,
		join = function(options: Realms.JoinOptions?): Realms.Client
			return Realms.join(server, options)
		end,
		boot = function()
			simulator.boot(server)
		end,
		shutdown = function()
			simulator.shutdown(server)
		end,
		crash = function()
			simulator.crash(server)
		end,
	}
	return handle
end

return table.freeze({ add = add })
