--!strict
--- TestEZ specs under the project's own copy of TestEZ.

local Collector = require("../../runtime/collector")
local Dialect = require("../../runtime/dialect")
local Host = require("../../runtime/host")
local Replay = require("../replay")

local STATUSES: { [string]: Host.Status } = { Success = "passed", Skipped = "skipped" }

local function newSuite(copy: Host.Module?, firstSite: Collector.Site): Dialect.Suite
	local suite = Replay.newSuite(firstSite)
	local modules: { any } = {}
	--- Each spec's site, by its blocks' names.
	local sites: { [string]: Collector.Site } = {}

	function suite.add(site: Collector.Site, nesting: { string }, body: any): Collector.Node
		local path = {}
		for _, name in nesting do
			table.insert(path, 1, name)
		end
		local order = string.lower(table.concat(nesting, " "))
		table.insert(modules, { method = body, path = path, pathStringForSorting = order })
		sites["\0" .. table.concat(nesting, "\0")] = site
		return suite.root
	end

	local function report(result: any, path: string, site: Collector.Site, titles: { string })
		for _, child in result.children do
			local planned = child.planNode
			local childPath = `{path}\0{planned.phrase}`
			local own = if planned.type == "It" then nil else sites[childPath]
			local inner = if own then {} else { table.unpack(titles) }
			inner[#inner + 1] = if own then nil :: any else planned.phrase
			if planned.type == "It" or #child.errors > 0 then
				Replay.add(suite, own or site, inner, STATUSES[child.status] or "failed", child.errors)
			end
			report(child, childPath, own or site, inner)
		end
	end

	function suite.complete()
		local TestEZ = Replay.requireCopy("TestEZ", copy, Host.get().require)
		report(TestEZ.TestRunner.runPlan(TestEZ.TestPlanner.createPlan(modules, nil, {})), "", firstSite, {})
	end
	return suite
end

return table.freeze({ newSuite = newSuite })
