--!strict
--- Results that a project's own copy of a framework has reached, as a suite that gives them again.

local Collector = require("../runtime/collector")
local Dialect = require("../runtime/dialect")
local Host = require("../runtime/host")

local Replay = {}

function Replay.newSuite(site: Collector.Site): Dialect.Suite
	return {
		root = Collector.addBlock(nil, site, ""),
		invoke = function(callback: Collector.Callback): Host.Failure?
			return callback()
		end,
		isSkipped = function(test: Collector.Node): boolean
			return test.modifier == "skip"
		end,
		focuses = {},
	}
end

--- `titles` lead from the spec to the test, and `messages` are the framework's, with their tracebacks.
function Replay.add(
	suite: Dialect.Suite,
	spec: Collector.Site,
	titles: { string },
	status: Host.Status,
	messages: { string }
)
	local site = spec
	for _, title in titles do
		site = Collector.within(site, title)
	end
	local text = string.gsub(table.concat(messages, "\n"), "\27%[[%d;]*m", "")
	local message = string.gsub(text .. "\n", "\n[^\n]-:%d+%f[\n ][ %w_]*%f[\n]", "")
	Collector.addTest(suite.root, site, "", function(): Host.Failure?
		return if status == "failed" then { message = message, traceback = text } else nil
	end, if status == "skipped" then "skip" else nil)
end

function Replay.requireCopy(name: string, module: Host.Module?, load: (Host.Module) -> any): any
	if not module then
		error(`builtin-frameworks is false, but the project has no copy of {name}; install it, and mount it`, 0)
	end
	return load(module)
end

return table.freeze(Replay)
