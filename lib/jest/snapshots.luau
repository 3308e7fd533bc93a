--!strict
--- One spec's snapshots: comparing values with those stored, and telling the host what was taken.
--- The host does any writing, once the tests' verdicts are final.

local Collector = require("../../runtime/collector")
local Comparison = require("./comparison")
local Failure = require("../../runtime/failure")
local Host = require("../../runtime/host")
local Job = require("../../runtime/job")
local Kinds = require("../../runtime/kinds")
local Messages = require("./messages")
local Printer = require("../../runtime/printer")
local Thrown = require("./matchers/thrown")

type Node = Collector.Node
type Taken = { key: string, text: string, fullName: string }
--- One call of a snapshot matcher.
type Use = { name: string, taken: Taken? }

export type Snapshots = {
	--- In the form that `expect.extend` takes.
	matchers: { [string]: (context: any, ...any) -> any },
	addSerializer: (plugin: any) -> (),
	load: () -> (),
	beginTest: (test: Node) -> (),
	keep: (root: Node, titleOf: (Node) -> string) -> (),
}

--- `received`, with each property matcher in place of the value that it matched.
local function overlay(received: any, properties: any): any
	if type(received) ~= "table" or type(properties) ~= "table" or Comparison.isAsymmetric(properties) then
		return if typeof(received) == "Instance"
				and Comparison.isSubset(properties)
				and not Comparison.isAsymmetric(properties)
			then received
			else properties
	end
	local merged = table.clone(received :: any)
	for key, wanted in next, properties do
		merged[key] = overlay(received[key], wanted)
	end
	return merged
end

--- A text of several lines is stored between two more line breaks.
local function unwrap(text: string): string
	return string.match(text, "^\n(.+)\n$") or text
end

local function new(spec: Job.Spec, config: { [string]: any }): Snapshots
	local stored: { [string]: string } = {}
	local serializers: { any } = {}
	local counts: { [string]: number } = {}
	--- Each test's last attempt, by test, and those attempts' order.
	local attempts: { [Node]: { Use } } = {}
	local current: { Use }, fullName = {}, spec.name
	local order: { { Use } } = { current }

	local function serialize(value: any): string
		local plugins = require("./serializers/all")
		local options = {
			escapeRegex = true,
			printFunctionName = false,
			plugins = table.move(plugins, 1, #plugins, #serializers + 1, table.clone(serializers)),
		}
		for name, setting in config.snapshotFormat or {} do
			(options :: any)[name] = setting
		end
		local text = string.gsub(Printer.format(value, options), "\r\n?", "\n")
		return if string.find(text, "\n", 1, true) then `\n{text}\n` else text
	end

	local function match(context: any, matcher: string, received: any, properties: any, hint: string?): any
		if context.isNot then
			error(Messages.newError("Matcher error: Snapshot matchers cannot be used with never"))
		end
		local title = context.currentTestName or ""
		local name: string = if hint then `{title}: {hint}` else title
		counts[name] = (counts[name] or 0) + 1
		local key, use: Use = `{name} {counts[name]}`, { name = name }
		table.insert(current, use)

		local function failing(details: string): any
			-- The stored one is in use, and stays as it is.
			use.taken = if stored[key] then { key = key, text = stored[key], fullName = fullName } else nil
			return { pass = false, message = `expect(received).{matcher}()\n\nSnapshot name: {key}\n\n{details}` }
		end
		if
			properties
			and not Comparison.equals(received, properties, { Comparison.iterableEquality, Comparison.subsetEquality })
		then
			return failing(
				Messages.printDiffOrStringify(properties, Comparison.trim(received, properties), "Expected properties")
			)
		end

		local text, expected = serialize(if properties then overlay(received, properties) else received), stored[key]
		-- A test that is meant to fail has the wrong value.
		local writes = if context.testFailing then "none" else spec.writesSnapshots
		if text == expected or writes == "all" or writes == "new" and not expected then
			use.taken = { key = key, text = text, fullName = fullName }
			return { pass = true }
		elseif not expected then
			return failing(
				`There is no such snapshot, and none is written when CI is set; -u writes it.\n\nReceived: {unwrap(text)}`
			)
		end
		local result = failing("The value differs from its snapshot; -u replaces the snapshot.")
		Failure.noteTexts(result.message, unwrap(expected), unwrap(text))
		return result
	end

	local matchers = {}

	function matchers.toMatchSnapshot(context: any, received: any, ...: any): any
		local properties, hint = ...
		if type(properties) == "string" and select("#", ...) == 1 then
			properties, hint = nil, properties
		elseif select("#", ...) > 0 then
			Messages.demand(type(properties) == "table", "properties", "be a table", properties)
			local hasFields = type(received) == "table" or typeof(received) == "Instance"
			Messages.demand(hasFields, "received", "be a table when the matcher has properties", received)
		end
		return match(context, "toMatchSnapshot", received, properties, hint)
	end

	function matchers.toThrowErrorMatchingSnapshot(context: any, received: any, hint: string?): any
		local raised = received
		if (context.promise or "") == "" then
			Messages.demand(Kinds.isCallable(received), "received", "be a function", received)
			local hasReturned
			hasReturned, raised = pcall(received)
			if hasReturned then
				error(
					Messages.newError(
						"expect(received).toThrowErrorMatchingSnapshot()\n\nReceived function did not throw"
					)
				)
			end
		end
		return match(context, "toThrowErrorMatchingSnapshot", Thrown.messageOf(raised) or tostring(raised), nil, hint)
	end

	return {
		matchers = matchers :: any,
		addSerializer = function(plugin: any)
			table.insert(serializers, 1, plugin)
		end,
		load = function()
			stored = if spec.snapshots then Host.get().require(spec.snapshots) else stored
			local isValid = type(stored) == "table"
			for key, text in if isValid then stored else {} :: any do
				isValid = isValid and type(key) == "string" and type(text) == "string"
			end
			if not isValid then
				error("this spec's snapshot file must return a table of strings; repair it, or delete it", 0)
			end
		end,
		beginTest = function(test: Node)
			-- A retry starts from the numbers that the first attempt had.
			for _, use in attempts[test] or {} do
				counts[use.name], use.taken = counts[use.name] - 1, nil
			end
			current, fullName = {}, test.site.fullName
			attempts[test] = current
			table.insert(order, current)
		end,
		keep = function(root: Node, titleOf: (Node) -> string)
			if not spec.snapshots and next(counts) == nil then
				return
			end
			local snapshots: Host.Snapshots = { stored = stored, taken = {}, tests = {} }
			for _, uses in order do
				for _, use in uses do
					snapshots.taken[#snapshots.taken + 1] = use.taken :: Taken
				end
			end
			Collector.any(root, function(node: Node): boolean
				if Collector.isTest(node) then
					table.insert(snapshots.tests, { title = titleOf(node), fullName = node.site.fullName })
				end
				return false
			end)
			Host.get().keepSnapshots(1, snapshots)
		end,
	}
end

return table.freeze({ new = new })
