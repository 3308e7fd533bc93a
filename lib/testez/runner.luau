--!strict
--- TestEZ's `TestRunner`: runs a plan on the one executor, and lays its steps out as TestEZ's results.

local Collector = require("../../runtime/collector")
local Executor = require("../../runtime/executor")
local Host = require("../../runtime/host")
local Plan = require("./plan")
local Results = require("./results")

type Step = { status: Host.Status, failures: { Host.Failure }? }

--- By full name, in the order that they ran, since two blocks may share a name.
type Steps = { [string]: { Step } }

local STATUSES: { [string]: string } = { passed = "Success", failed = "Failure", skipped = "Skipped" }

--- What TestEZ matches its pattern against: the names of a test's blocks and its own, with spaces between.
local function spacedName(node: Collector.Node): string
	local parent = node.parent
	return if parent and parent.parent then `{spacedName(parent)} {node.name}` else node.name
end

local function execute(plan: Plan.Plan): (Steps, Steps)
	local tests: Steps, shared: Steps = {}, {}
	local suite, pattern = plan.suite, plan.testNamePattern
	local namesakes: { Step } = {}
	Executor.run(suite, {
		isSelected = function(): boolean
			return true
		end,
		isSkipped = function(test: Collector.Node): boolean
			return (suite.isSkipped :: any)(test, #suite.focuses > 0)
				or pattern ~= nil and not string.find(spacedName(test), pattern)
		end,
		begin = function(_: number, fullName: string, isShared: boolean)
			local steps = if isShared then shared else tests
			namesakes = steps[fullName] or {}
			steps[fullName] = namesakes
		end,
		finish = function(status: Host.Status, failures: { Host.Failure }?)
			table.insert(namesakes, { status = status, failures = failures })
		end,
	})
	return tests, shared
end

local function statusOfBlock(block: Results.Node): string
	local status = if #block.errors > 0 then "Failure" else "Skipped"
	for _, child in block.children do
		if status == "Skipped" or child.status == "Failure" then
			status = child.status or status
		end
	end
	return status
end

local function runPlan(plan: Plan.Plan): Results.Results
	local tests, shared = execute(plan)
	local results = Results.new(plan)

	local function add(siblings: { Results.Node }, planNode: Plan.Node, failures: { Host.Failure }?): Results.Node
		local node = Results.createNode(planNode)
		for _, failure in failures or {} do
			table.insert(node.errors, `{failure.message}\n{failure.traceback or ""}`)
			table.insert(results.errors, node.errors[#node.errors])
		end
		table.insert(siblings, node)
		return node
	end

	local function addTest(siblings: { Results.Node }, planNode: Plan.Node, step: Step)
		add(siblings, planNode, step.failures).status = STATUSES[step.status]
		results.successCount += if step.status == "passed" then 1 else 0
		results.failureCount += if step.status == "failed" then 1 else 0
		results.skippedCount += if step.status == "skipped" then 1 else 0
	end

	--- TestEZ shows a failed `beforeAll` or `afterAll` as a test of that name.
	local function addFailedHooks(siblings: { Results.Node }, block: Collector.Node, kind: string)
		for _, hook in block.hooks[kind] or {} do
			local step = table.remove(shared[Collector.within(hook.site, kind).fullName] or {}, 1)
			if step and step.status == "failed" then
				addTest(siblings, { phrase = kind, type = "It", children = {} }, step)
			end
		end
	end

	local function addContents(siblings: { Results.Node }, block: Collector.Node)
		addFailedHooks(siblings, block, "beforeAll")
		for _, child in block.children do
			if Collector.isTest(child) then
				local step = table.remove(tests[child.site.fullName] or {}, 1)
				if step and step.status ~= "blocked" then
					addTest(siblings, Plan.viewOf(plan, child), step)
				end
			else
				local node = add(siblings, Plan.viewOf(plan, child), child.failures)
				addContents(node.children, child)
				node.status = statusOfBlock(node)
			end
		end
		addFailedHooks(siblings, block, "afterAll")
	end

	addContents(results.children, plan.suite.root)
	return results
end

return table.freeze({ runPlan = runPlan })
