--!strict
--- TestEZ's `TestResults`: the tree that a project's own runner gets back.

local Plan = require("./plan")

export type Node = { planNode: Plan.Node, children: { Node }, errors: { string }, status: string? }

export type Results = {
	successCount: number,
	failureCount: number,
	skippedCount: number,
	planNode: Plan.Plan,
	children: { Node },
	errors: { string },
}

local SYMBOLS: { [string]: string } = { Success = "+", Failure = "-", Skipped = "~" }

local Results = { visitAllNodes = Plan.visitAllNodes }
local RESULTS = table.freeze({ __index = Results })

function Results.new(plan: Plan.Plan): Results
	local results =
		{ successCount = 0, failureCount = 0, skippedCount = 0, planNode = plan, children = {}, errors = {} }
	return setmetatable(results, RESULTS) :: any
end

function Results.createNode(planNode: Plan.Node): Node
	return { planNode = planNode, children = {}, errors = {} }
end

function Results.visualize(results: Results): string
	local lines: { string } = {}
	Plan.visitAllNodes(results, function(node: Node, level: number)
		local phrase = node.planNode.phrase
		local line = if node.planNode.type == "It"
			then `[{SYMBOLS[node.status or ""] or "?"}] {phrase}`
			else `{phrase} ({node.status})`
		table.insert(lines, string.rep("   ", level) .. line)
	end, nil)
	return table.concat(lines, "\n")
end

return table.freeze(Results)
