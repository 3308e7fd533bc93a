--!strict
--- What a lane asks of one world, and what it gets back.

local Host = require("./host")

export type Spec = {
	--- Begins the full name of each of its tests.
	name: string,
	module: Host.Module,
	--- Its name in tracebacks.
	chunk: string,
	--- What its source says of how to load it. `inline` is a module of the product, with Lutest tests in it.
	--- `main` is the script of `perilune run`.
	form: "module" | "jest" | "inline" | "script" | "main",
	--- The blocks that TestEZ nests it in.
	nesting: { string },
	--- If present, only tests whose full name contains one of these run.
	filters: { string }?,
	--- The full names of tests that do not run, whatever the filters.
	leftOut: { string }?,
	--- Whether it may hold only hooks.
	isWrapper: boolean,
	jestConfig: Host.Module?,
	snapshots: Host.Module?,
	--- Which snapshots may be written, instead of failing their tests.
	writesSnapshots: "none" | "new" | "all",
}

export type Job = {
	specs: { Spec },
	setupFiles: { { path: string, module: Host.Module } },
	--- Whether a spec of another job has focused a test.
	isFocusedElsewhere: boolean,
	forbidsFocus: boolean,
	--- Whether every test is skipped, to learn its name.
	onlyLists: boolean?,
	--- Whether each test gets a `Declaration`, and is announced as it starts. Both take time, so few runs ask.
	describesTests: boolean?,
	--- Whether the host's `matchesName` has anything to match.
	hasNamePattern: boolean?,
	--- The project's own copies of frameworks, by name, if they are to run in place of ours.
	ownFrameworks: { [string]: Host.Module }?,
}

export type Ending = {
	hasFocus: boolean,
	--- Specs that turned out not to belong in this world. Each must run again in a fresh one.
	regrouped: { number },
	--- Specs that must run again because they asked for Jest.
	regroupedJest: { number },
}

return nil
