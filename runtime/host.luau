--!strict
--- The runtime's only way out. Each lane installs its own host before it runs a job.

local Simulator = require("./simulator")

--- A failure as data. `expected` and `received` are printed values, for the report to compare.
export type Failure = {
	message: string,
	traceback: string?,
	expected: string?,
	received: string?,
	hint: string?,
}

--- `blocked` is a test that did not start, because a hook before it failed.
export type Status = "passed" | "failed" | "skipped" | "blocked"

export type Host = {
	--- Starts a step. A test's step has its result reported; a shared one, such as a `beforeAll`, only if it fails.
	begin: (spec: number, fullName: string, isShared: boolean) -> (),
	finish: (status: Status, failures: { Failure }?) -> (),
	--- Runs `callback` in a thread of its own, to its end or a time limit. Gives true and its first
	--- result, or false, the error and a traceback.
	call: (callback: (...any) -> ...any, ...any) -> (boolean, any, string?),
	--- Loads one of the job's specs, or setup files, and gives what it returns. May yield.
	loadSpec: (spec: number) -> any,
	loadSetup: (position: number) -> any,
	setDialect: (spec: number, dialect: string) -> (),
	--- Absent in Roblox.
	simulator: Simulator.Simulator?,
}

local installed: Host? = nil

local function install(host: Host)
	installed = host
end

local function get(): Host
	return assert(installed, "no lane has installed a host")
end

local function simulator(): Simulator.Simulator
	return assert(get().simulator, "`network` and `world` work only in the simulator")
end

return table.freeze({ install = install, get = get, simulator = simulator })
