--!strict
--- `network`: the clients of the server that a spec runs in, and what passes between them.

local Host = require("../runtime/host")
local Options = require("./options")
local Realms = require("./realms")

export type Conditions = {
	--- One-way seconds.
	latency: number?,
	--- Each message takes up to this many seconds longer.
	jitter: number?,
	--- The share of unreliable messages that are lost, from 0 to 1.
	loss: number?,
}

export type Sent = { direction: "toServer" | "toClient", args: { any } }

--- Enough for a message that is batched until the frame's end to be answered in the same way.
local FLUSH_FRAMES = 3

local function upTo(limit: number, expected: string): Options.Rule
	return {
		expected = expected,
		accepts = function(value: any): boolean
			return type(value) == "number" and value >= 0 and value <= limit
		end,
	}
end

local SECONDS = upTo(3600, "a number of seconds from 0 to 3600")
local CONDITIONS: Options.Rules = { latency = SECONDS, jitter = SECONDS, loss = upTo(1, "a number from 0 to 1") }

local network = {}

--- Runs a function as the server, and returns its results.
function network.server<A..., R...>(callback: (A...) -> R..., ...: A...): R...
	return (Realms.run :: any)(Host.simulator().server(), callback, ...)
end

--- Runs a function as the first client, which joins if there is none, and returns its results.
function network.client<A..., R...>(callback: (A...) -> R..., ...: A...): R...
	return (Realms.run :: any)(Host.simulator().firstClient(), callback, ...)
end

--- The first client's `Player`.
function network.player(): any
	local simulator = Host.simulator()
	return simulator.player(simulator.firstClient())
end

--- The first client, as `join` would give it. It joins if there is none.
function network.firstClient(): Realms.Client
	return Realms.handleTo(Host.simulator().firstClient())
end

--- Adds a client.
function network.join(options: Realms.JoinOptions?): Realms.Client
	return Realms.join(Host.simulator().server(), options)
end

--- Lets frames pass, three by default, so that what has been sent arrives.
function network.flush(frames: number?)
	local count = if frames == nil then FLUSH_FRAMES else frames
	if type(count) ~= "number" or count < 0 or count % 1 ~= 0 then
		error(`flush takes a whole number of frames, got {tostring(count)}`, 2)
	end
	for _ = 1, count do
		task.wait()
	end
	Host.simulator().raiseHandlerError()
end

--- A list that grows with each later use of the remote.
function network.spy(remote: any): { Sent }
	return Host.simulator().spy(remote)
end

--- Sets the state of the network for what is sent from now on. What is left out is zero.
function network.conditions(conditions: Conditions?)
	local chosen = Options.check("conditions", conditions, CONDITIONS)
	Host.simulator().setConditions(chosen.latency or 0, chosen.jitter or 0, chosen.loss or 0)
end

return table.freeze(network)
