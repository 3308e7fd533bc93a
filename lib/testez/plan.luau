--!strict
--- TestEZ's `TestPlan`: a suite that a project's own runner has collected, and a view of its blocks and tests.

local Collector = require("../../runtime/collector")
local Front = require("./front")
local Host = require("../../runtime/host")
local Dialect = require("../../runtime/dialect")

export type Node = { phrase: string, type: string, modifier: string?, parent: Node?, children: { Node } }

export type Plan = {
	children: { Node },
	testNamePattern: string?,
	suite: Dialect.Suite,
	views: { [Collector.Node]: Node },
}

local MODIFIERS: { [string]: string } = { focus = "Focus", skip = "Skip" }

local function attempt(callback: Collector.Callback, ...: any): Host.Failure?
	local hasPassed, result = xpcall(callback, function(raised: any): Host.Failure
		return { message = tostring(raised), traceback = debug.traceback() }
	end, ...)
	return if hasPassed then nil else result
end

local function getFullName(node: Node): string
	return if node.parent then `{getFullName(node.parent)} {node.phrase}` else node.phrase
end

local NODE = table.freeze({ __index = table.freeze({ getFullName = getFullName }) })

local Plan = {}
local PLAN = table.freeze({ __index = Plan })

function Plan.new(testNamePattern: string?, extraEnvironment: { [string]: any }?): Plan
	local suite = Front.newSuite(attempt, extraEnvironment)
	return setmetatable({ children = {}, testNamePattern = testNamePattern, suite = suite, views = {} }, PLAN) :: any
end

--- Makes a node's view when it is first asked for, since a running test may declare more.
function Plan.viewOf(plan: Plan, node: Collector.Node): Node
	if not plan.views[node] then
		local outer = node.parent
		local parent: Node? = if outer and outer.parent then Plan.viewOf(plan, outer) else nil
		local view: Node = setmetatable({
			phrase = node.name,
			type = if Collector.isTest(node) then "It" else "Describe",
			modifier = MODIFIERS[node.modifier or ""] or "None",
			parent = parent,
			children = {},
		}, NODE) :: any
		plan.views[node] = view
		table.insert(if parent then parent.children else plan.children, view)
	end
	return plan.views[node]
end

--- `path` runs from the innermost name outwards.
function Plan.addRoot(plan: Plan, path: { string }, body: Collector.Callback)
	local nesting: { string } = {}
	for position = #path, 1, -1 do
		table.insert(nesting, path[position])
	end
	local suite: any = plan.suite
	local block = suite.add({ spec = 1, fullName = table.concat(nesting, " ") }, nesting, body)
	Collector.any(block, function(node: Collector.Node): boolean
		Plan.viewOf(plan, node)
		return false
	end)
end

--- Visits everything below `root`, parents first. Results are trees of the same shape.
function Plan.visitAllNodes(plan: any, visit: (node: any, level: number) -> (), root: any, level: number?)
	for _, child in (root or plan).children do
		visit(child, level or 0)
		Plan.visitAllNodes(plan, visit, child, (level or 0) + 1)
	end
end

function Plan.findNodes(plan: Plan, isWanted: (Node) -> boolean): { Node }
	local found = {}
	Plan.visitAllNodes(plan, function(node: Node)
		if isWanted(node) then
			table.insert(found, node)
		end
	end, nil)
	return found
end

function Plan.visualize(plan: Plan): string
	local lines: { string } = {}
	Plan.visitAllNodes(plan, function(node: Node, level: number)
		table.insert(lines, string.rep("   ", level) .. node.phrase)
	end, nil)
	return table.concat(lines, "\n")
end

return table.freeze(Plan)
