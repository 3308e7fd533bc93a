--!strict
--- Running code as a server or a client, and the handle to a client. `network` and `world` share these.

local Host = require("../runtime/host")
local Options = require("./options")
local Simulator = require("../runtime/simulator")

export type JoinOptions = { name: string?, userId: number? }

export type Client = {
	--- Its `Player`.
	player: any,
	--- Runs a function as this client, and returns its results.
	run: <A..., R...>(callback: (A...) -> R..., A...) -> R...,
	leave: () -> (),
}

local JOIN_OPTIONS: Options.Rules = {
	name = {
		expected = "a string that is not empty",
		accepts = function(value: any): boolean
			return type(value) == "string" and value ~= ""
		end,
	},
	userId = {
		expected = "a whole number",
		accepts = function(value: any): boolean
			return type(value) == "number" and value % 1 == 0
		end,
	},
}

local Realms = {}

function Realms.run(realm: Simulator.Realm, callback: any, ...: any): ...any
	if type(callback) ~= "function" then
		error(`expected a function to run, got {typeof(callback)}; call this with a dot, not a colon`, 0)
	end
	local simulator = Host.simulator()
	simulator.raiseHandlerError()
	local results = table.pack(simulator.run(realm, callback, ...))
	simulator.raiseHandlerError()
	return table.unpack(results, 1, results.n)
end

function Realms.join(server: Simulator.Realm, options: JoinOptions?): Client
	local simulator, chosen = Host.simulator(), Options.check("join", options, JOIN_OPTIONS)
	local client = simulator.join(server, chosen.name, chosen.userId)
	local function run(callback: any, ...: any): ...any
		return Realms.run(client, callback, ...)
	end
	local function leave()
		simulator.leave(client)
	end
	local handle: Client = { player = simulator.player(client), run = run :: any, leave = leave }
	return handle
end

return table.freeze(Realms)
