--!strict
--- Recognises a TestEZ spec. What runs it is loaded only once there is one.

local Collector = require("../../runtime/collector")
local Dialect = require("../../runtime/dialect")
local Failure = require("../../runtime/failure")
local Host = require("../../runtime/host")

--- `own` holds the project's own copies of frameworks, if they are to run its specs.
return function(own: { [string]: Host.Module }?): Dialect.Dialect
	return {
		name = "testez",
		nests = true,
		recognises = function(exported: any): boolean
			return type(exported) == "function"
		end,
		newSuite = function(site: Collector.Site): Dialect.Suite
			if own then
				return require("./own").newSuite(own.TestEZ, site)
			end
			return require("./front").newSuite(Failure.attemptTest)
		end,
	}
end
