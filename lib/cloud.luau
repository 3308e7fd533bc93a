--!strict
--- A test's hold on data stores, memory stores and messaging: `world.dataStores` and its two siblings.

local Host = require("../runtime/host")
local Options = require("./options")

--- Which calls a fault is for. `name` is that of a store, map, queue or topic.
export type Filter = { name: string?, key: (string | number)?, method: string? }
export type Failure = {
	name: string?,
	key: (string | number)?,
	method: string?,
	when: ("before" | "after")?,
	times: number?,
}
export type Location = { scope: string?, ordered: boolean? }

local ofType = Options.ofType

local FILTER: Options.Rules = {
	name = ofType("string"),
	method = ofType("string"),
	key = {
		expected = "a string or a number",
		accepts = function(value: any)
			return type(value) == "string" or type(value) == "number"
		end,
	},
}

local FAILURE = table.clone(FILTER)
FAILURE.when = {
	expected = '"before" or "after"',
	accepts = function(value: any)
		return value == "before" or value == "after"
	end,
}
FAILURE.times = {
	expected = "a whole number from 1",
	accepts = function(value: any)
		return type(value) == "number" and value >= 1 and value % 1 == 0
	end,
}

local LOCATION: Options.Rules = { scope = ofType("string"), ordered = ofType("boolean") }

local function lifter(fault: number): () -> ()
	return function()
		Host.simulator().liftFault(fault)
	end
end

local function faultsOf(service: string)
	local faults = {}

	--- Adds seconds to each round trip, until the returned function is called.
	function faults.slow(seconds: number, filter: Filter?): () -> ()
		if type(seconds) ~= "number" or not (seconds >= 0) then
			error(`world.{service}.slow takes seconds from 0, got {tostring(seconds)}`, 0)
		end
		local given = Options.check(`world.{service}.slow`, filter, FILTER)
		return lifter(Host.simulator().slowCalls(service, given.name, given.key, given.method, seconds))
	end

	--- Fails calls, before they take effect or after their write has landed, until the returned function is called.
	function faults.fail(failure: Failure?): () -> ()
		local given = Options.check(`world.{service}.fail`, failure, FAILURE)
		local isAfter = given.when == "after"
		return lifter(Host.simulator().failCalls(service, given.name, given.key, given.method, isAfter, given.times))
	end

	return table.freeze(faults)
end

local dataStoreFaults = faultsOf("dataStores")
local dataStores = { slow = dataStoreFaults.slow, fail = dataStoreFaults.fail }

--- What a key holds now. It does not yield, and meets no cache, budget or fault.
function dataStores.read(name: string, key: string | number, location: Location?): any
	local given = Options.check("world.dataStores.read", location, LOCATION)
	return Host.simulator().readSaved(name, key, given.scope, given.ordered)
end

--- Saves a value at once, as another server might. Nil removes the key.
function dataStores.write(name: string, key: string | number, value: any, location: Location?)
	local given = Options.check("world.dataStores.write", location, LOCATION)
	Host.simulator().writeSaved(name, key, given.scope, given.ordered, value)
end

return table.freeze({
	dataStores = table.freeze(dataStores),
	memoryStores = faultsOf("memoryStores"),
	messaging = faultsOf("messaging"),
})
