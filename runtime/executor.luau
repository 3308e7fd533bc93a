--!strict
--- Runs a collected tree, with its hooks, for every dialect.

local Collector = require("./collector")
local Host = require("./host")

type Node = Collector.Node
type Failure = Host.Failure

--- What differs between dialects, and between the places where results go.
export type Options = {
	--- Runs a test or a hook. `node` is the test, or for `beforeAll` and `afterAll`, the block.
	invoke: (callback: Collector.Callback, node: Node) -> Failure?,
	isSelected: (test: Node) -> boolean,
	isSkipped: (test: Node) -> boolean,
	begin: (spec: number, fullName: string, isShared: boolean) -> (),
	finish: (status: Host.Status, failures: { Failure }?) -> (),
}

--- The `beforeEach` and `afterEach` hooks around a block's tests, each in the order that they run.
type Surroundings = { before: { Collector.Hook }, after: { Collector.Hook } }

local function joined(first: { Collector.Hook }?, second: { Collector.Hook }?): { Collector.Hook }
	local hooks = if first then table.clone(first) else {}
	return if second then table.move(second, 1, #second, #hooks + 1, hooks) else hooks
end

local function runTest(options: Options, test: Node, callback: Collector.Callback, around: Surroundings)
	local failures: { Failure } = {}
	for _, hook in around.before do
		failures[1] = options.invoke(hook.callback, test) :: Failure
		if #failures > 0 then
			break
		end
	end
	if #failures == 0 then
		failures[1] = options.invoke(callback, test) :: Failure
	end
	for _, hook in around.after do
		failures[#failures + 1] = options.invoke(hook.callback, test) :: Failure
	end
	options.finish(if #failures == 0 then "passed" else "failed", failures)
end

--- Returns whether they all passed.
local function runSharedHooks(options: Options, block: Node, kind: Collector.HookKind): boolean
	local hasPassed = true
	for _, hook in joined(block.hooks[kind], nil) do
		options.begin(hook.site.spec, Collector.within(hook.site, kind).fullName, true)
		local failure = options.invoke(hook.callback, block)
		options.finish(if failure then "failed" else "passed", if failure then { failure } else nil)
		hasPassed = hasPassed and failure == nil
	end
	return hasPassed
end

local function runBlock(options: Options, block: Node, outer: Surroundings, isBlocked: boolean)
	if block.failures then
		options.begin(block.site.spec, block.site.fullName, true)
		options.finish("failed", block.failures)
	end
	local runsHooks = not isBlocked
		and Collector.any(block, function(node: Node)
			return Collector.isTest(node) and options.isSelected(node) and not options.isSkipped(node)
		end)
	local isBlockedInside = isBlocked or runsHooks and not runSharedHooks(options, block, "beforeAll")
	local around = {
		before = joined(outer.before, block.hooks.beforeEach),
		after = joined(block.hooks.afterEach, outer.after),
	}

	-- A running TestEZ test may declare more, which `ipairs` then reaches.
	for _, child in ipairs(block.children) do
		local callback = child.callback
		if not callback then
			runBlock(options, child, around, isBlockedInside)
		elseif options.isSelected(child) then
			options.begin(child.site.spec, child.site.fullName, false)
			if options.isSkipped(child) then
				options.finish("skipped")
			elseif isBlockedInside then
				options.finish("blocked")
			else
				runTest(options, child, callback, around)
			end
		end
	end

	if runsHooks then
		runSharedHooks(options, block, "afterAll")
	end
end

local function run(root: Node, options: Options)
	runBlock(options, root, { before = {}, after = {} }, false)
end

return table.freeze({ run = run })
