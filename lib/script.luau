--!strict
--- The script dialect: a file is one test, which passes by running to its end.

local Collector = require("../runtime/collector")
local Dialect = require("../runtime/dialect")
local Failure = require("../runtime/failure")
local Host = require("../runtime/host")
local Loading = require("../runtime/loading")

local dialect: Dialect.Dialect = {
	name = "script",
	nests = false,
	newSuite = function(site: Collector.Site): Dialect.Suite
		return { root = Collector.addBlock(nil, site, ""), invoke = Failure.invoke, focuses = {} }
	end,
}

local function declare(module: Host.Module)
	local root = Loading.claim(dialect).root
	Collector.addTest(root, root.site, "", function()
		Host.get().require(module)
	end)
end

return table.freeze({ declare = declare })
