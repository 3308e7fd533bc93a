--!strict
--- The script dialect: a file is one test, which passes by running to its end and returning no sign of failure.

local Collector = require("../runtime/collector")
local Dialect = require("../runtime/dialect")
local Failure = require("../runtime/failure")
local Host = require("../runtime/host")
local Loading = require("../runtime/loading")
local Printer = require("../runtime/printer")

local function newSuite(site: Collector.Site): Dialect.Suite
	return { root = Collector.addBlock(nil, site, ""), invoke = Failure.invoke, focuses = {} }
end

--- What `onReturned` gives is what the test returns.
local function declaring(name: string, onReturned: (value: any) -> ...any): (module: Host.Module) -> ()
	local dialect: Dialect.Dialect = { name = name, nests = false, newSuite = newSuite }
	return function(module: Host.Module)
		local root = Loading.claim(dialect).root
		Collector.addTest(root, root.site, "", function(): ...any
			return onReturned(Host.get().require(module))
		end)
	end
end

--- A home-made runner often returns whether it passed, or how many of its tests failed.
local function checkReturned(value: any): any
	if value == false or type(value) == "number" and value ~= 0 then
		error(`it returned {value}; a script test fails if it returns false or a number other than 0`, 0)
	end
	return value
end

--- A runner that was written for Open Cloud returns its results, where another would print them.
local function show(value: any)
	if value ~= nil then
		print(if type(value) == "string" then value else Printer.print(value))
	end
end

return table.freeze({ declare = declaring("script", checkReturned), declareMain = declaring("main", show) })
