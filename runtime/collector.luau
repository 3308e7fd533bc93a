--!strict
--- The tree of blocks, tests and hooks that every dialect declares and the executor runs.

local Host = require("./host")

export type Callback = (...any) -> ...any
export type HookKind = "beforeAll" | "beforeEach" | "afterEach" | "afterAll"
export type Modifier = "focus" | "skip" | "todo"

--- Where something was declared: the spec's position in the job, and the full name there.
export type Site = { spec: number, fullName: string }

export type Hook = { site: Site, callback: Callback }

--- A block if it has no `callback`, and otherwise a test.
export type Node = {
	name: string,
	site: Site,
	parent: Node?,
	modifier: Modifier?,
	callback: Callback?,
	--- The function that the spec gave for a test, if `callback` only wraps it.
	written: any,
	children: { Node },
	hooks: { [string]: { Hook } },
	--- What went wrong while a block was declaring its contents.
	failures: { Host.Failure }?,
	--- Whether it made assertions of its own while it did so.
	hasAssertions: boolean?,
	--- Set once its tests have run, after which a new one never would.
	isFinished: boolean?,
}

local SEPARATOR = " › "
local NO_CHILDREN: { Node } = table.freeze({}) :: any
local NO_HOOKS: { [string]: { Hook } } = table.freeze({}) :: any

local Collector = {}

Collector.HOOK_KINDS = table.freeze({ "beforeAll", "beforeEach", "afterEach", "afterAll" } :: { HookKind })

function Collector.within(site: Site, name: string): Site
	return { spec = site.spec, fullName = site.fullName .. SEPARATOR .. name }
end

local function addChild(parent: Node, child: Node)
	if parent.isFinished then
		error(`"{child.name}" was declared too late to run: the tests of its block have finished`, 0)
	end
	table.insert(parent.children, child)
end

function Collector.addBlock(parent: Node?, site: Site, name: string, modifier: Modifier?): Node
	local block: Node = { name = name, site = site, parent = parent, modifier = modifier, children = {}, hooks = {} }
	if parent then
		addChild(parent, block)
	end
	return block
end

function Collector.addTest(parent: Node, site: Site, name: string, callback: Callback, modifier: Modifier?): Node
	local test: Node = {
		name = name,
		site = site,
		parent = parent,
		modifier = modifier,
		callback = callback,
		children = NO_CHILDREN,
		hooks = NO_HOOKS,
	}
	addChild(parent, test)
	return test
end

--- Hooks of a kind run in order, and `position` puts one anywhere but last.
function Collector.addHook(block: Node, kind: HookKind, hook: Hook, position: number?)
	local hooks = block.hooks[kind] or {}
	block.hooks[kind] = hooks
	table.insert(hooks, position or #hooks + 1, hook)
end

function Collector.addFailure(block: Node, failure: Host.Failure)
	local failures = block.failures or {}
	block.failures = failures
	table.insert(failures, failure)
end

--- Whether `node`, or anything inside it, meets `predicate`.
function Collector.any(node: Node, predicate: (Node) -> boolean): boolean
	if predicate(node) then
		return true
	end
	for _, child in node.children do
		if Collector.any(child, predicate) then
			return true
		end
	end
	return false
end

function Collector.isTest(node: Node): boolean
	return node.callback ~= nil
end

return table.freeze(Collector)
