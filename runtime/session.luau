--!strict
--- One job in one world: its setup files, then loading its specs, recognising their dialect and
--- running them.

local Collector = require("./collector")
local Executor = require("./executor")
local Failure = require("./failure")
local Host = require("./host")

type Node = Collector.Node

export type Spec = {
	--- Begins the full name of each of its tests.
	name: string,
	--- The blocks that TestEZ nests it in.
	nesting: { string },
	--- If present, only tests whose full name contains one of these run.
	filters: { string }?,
	--- Whether it may hold only hooks.
	isWrapper: boolean,
}

export type Job = {
	specs: { Spec },
	setupFiles: { string },
	--- Whether a spec of another job has focused a test.
	isFocusedElsewhere: boolean,
	forbidsFocus: boolean,
}

export type Outcome = {
	hasFocus: boolean,
	--- Specs that turned out not to belong in this world. Each must run again in a fresh one.
	strays: { number },
}

--- The tests of one dialect in one world.
export type Suite = {
	root: Node,
	--- Declares a spec's tests, and gives the block that holds them.
	add: (site: Collector.Site, nesting: { string }, exported: any) -> Node,
	invoke: (callback: Collector.Callback, node: Node) -> Host.Failure?,
	isSkipped: (test: Node, hasFocus: boolean) -> boolean,
	--- Where each focus was asked for, as tracebacks.
	focuses: { { site: Collector.Site, traceback: string } },
}

export type Dialect = {
	name: string,
	--- Whether its specs wrap one another, and so share a world.
	nests: boolean,
	recognises: (exported: any) -> boolean,
	newSuite: () -> Suite,
}

local NO_TESTS: Host.Failure = {
	message = "this spec file declares no tests",
	hint = 'return a table of tests, { ["name"] = function() ... end }, or a TestEZ function that calls `it`',
}

--- Runs `body` as a step that fails the file if it fails, and says whether it passed.
local function sharedStep(site: Collector.Site, body: () -> Host.Failure?): boolean
	local host = Host.get()
	host.begin(site.spec, site.fullName, true)
	local failure = body()
	host.finish(if failure then "failed" else "passed", if failure then { failure } else nil)
	return failure == nil
end

local function recognise(dialects: { Dialect }, exported: any): Dialect?
	for _, dialect in dialects do
		if dialect.recognises(exported) then
			return dialect
		end
	end
	return nil
end

local function isSelected(spec: Spec, fullName: string): boolean
	if not spec.filters then
		return true
	end
	for _, filter in spec.filters do
		if string.find(fullName, filter, 1, true) then
			return true
		end
	end
	return false
end

local function hasContent(node: Node): boolean
	return Collector.isTest(node) or node.failures ~= nil
end

--- Loads each spec into one suite. The first that has a dialect decides which.
local function collect(job: Job, dialects: { Dialect }, strays: { number }): Suite?
	local host = Host.get()
	local leader: Dialect?, suite: Suite? = nil, nil
	for position, spec in job.specs do
		if leader and not leader.nests then
			table.insert(strays, position)
			continue
		end
		local site = { spec = position, fullName = spec.name }
		sharedStep(site, function(): Host.Failure?
			local failure, exported = Failure.attempt(host.loadSpec, position)
			local dialect = if failure then nil else recognise(dialects, exported)
			if not dialect then
				return failure or NO_TESTS
			elseif position > 1 and not dialect.nests then
				table.insert(strays, position)
				return nil
			end
			local shared = suite or dialect.newSuite()
			leader, suite = dialect, shared
			host.setDialect(position, dialect.name)
			local declaring, block = Failure.attempt(shared.add, site, spec.nesting, exported)
			local mayBeEmpty = spec.isWrapper and dialect.nests
			return declaring or if mayBeEmpty or Collector.any(block, hasContent) then nil else NO_TESTS
		end)
	end
	return suite
end

local function run(job: Job, dialects: { Dialect }): Outcome
	local host = Host.get()
	local outcome: Outcome = { hasFocus = false, strays = {} }
	Failure.forget()

	for position, path in job.setupFiles do
		local site = Collector.within({ spec = 1, fullName = job.specs[1].name }, path)
		if not sharedStep(site, function(): Host.Failure?
			return (Failure.attempt(host.loadSetup, position))
		end) then
			return outcome
		end
	end

	local suite = collect(job, dialects, outcome.strays)
	if not suite then
		return outcome
	end
	outcome.hasFocus = #suite.focuses > 0
	for _, focus in if job.forbidsFocus then suite.focuses else {} do
		sharedStep(focus.site, function(): Host.Failure?
			return {
				message = "a focus was left in, so other tests were skipped",
				traceback = focus.traceback,
				hint = "remove it; a focus fails the run when CI is set",
			}
		end)
	end

	Executor.run(suite.root, {
		invoke = suite.invoke,
		isSelected = function(test: Node): boolean
			return isSelected(job.specs[test.site.spec], test.site.fullName)
		end,
		isSkipped = function(test: Node): boolean
			return suite.isSkipped(test, outcome.hasFocus or job.isFocusedElsewhere)
		end,
		begin = host.begin,
		finish = host.finish,
	})
	return outcome
end

return table.freeze({ run = run })
