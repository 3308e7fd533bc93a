--- Walks everything that can be reached from some values, and marks each table that it can write to. The mark
--- of an earlier file shows that the two share a table.

local MARK = "left by an earlier file"

local LIBRARIES = [[
	@perilune @perilune/testez/package @perilune/jest/globals @perilune/jest/package @lutest @std/test
	@lune/datetime @lune/fs @lune/luau @lune/net @lune/process @lune/regex @lune/roblox @lune/serde @lune/stdio @lune/task
]]

local function commonValues()
	local values = {
		globals = getfenv(1),
		threadGlobals = getfenv(0),
		text = "",
		vector = vector.zero,
		enum = Enum.Material.Air,
		instance = workspace,
		signal = workspace.Changed,
		sharedTables = { _G, shared },
		expectation = require("@perilune").expect(1),
		negated = require("@perilune").expect(1).never,
		client = require("@perilune").network.join(),
		server = require("@perilune").world.server(),
		testezExpectation = require("@perilune/testez/package").Expectation.new(1),
		date = require("@lune/datetime").now(),
		regex = require("@lune/regex").new("a"),
		database = require("@lune/roblox").getReflectionDatabase(),
		path = require("@std/path").parse("a/b"),
		object = require("@std/json").deserialize("{}"),
		duration = require("@std/time").duration.seconds(1),
		instant = require("@std/time").now(),
	}
	-- The error for a module that Lute's library lacks lists all that it has.
	local _, lutes = pcall(require, "@std/none")
	for name in string.gmatch(LIBRARIES .. string.match(lutes, "it has (.*)"), "@[%w/]+") do
		values[name] = require(name)
	end
	local TestEZ = values["@perilune/testez/package"]
	local function method()
		getfenv(1).it("a", function() end)
	end
	values.plan = TestEZ.TestPlanner.createPlan({ { method = method, path = { "a" }, pathStringForSorting = "" } })
	values.results = TestEZ.TestRunner.runPlan(values.plan)
	return values
end

return function(ownValues)
	local seen, writable, faults = {}, {}, {}
	local function visit(value, path)
		if value ~= value or value == nil or seen[value] then
			return
		end
		seen[value] = true
		visit(getmetatable(value), `getmetatable({path})`)
		if type(value) == "function" then
			visit(getfenv(value), `getfenv({path})`)
			if string.find(debug.info(value, "s"), "^@perilune") and pcall(setfenv, value, getfenv(value)) then
				table.insert(faults, `setfenv changes {path}`)
			end
		elseif type(value) == "table" then
			if rawget(value, MARK) ~= nil then
				table.insert(faults, `{path} is shared`)
			elseif not table.isfrozen(value) then
				table.insert(writable, value)
			end
			for key, item in next, value do
				visit(key, `a key of {path}`)
				visit(item, `{path}.{if type(key) == "string" then key else "?"}`)
			end
		end
	end
	visit(ownValues, "own")
	visit(commonValues(), "common")
	assert(#faults == 0, table.concat(faults, "\n"))
	assert(seen[string.format] and seen[require("@std/fs")], "the walk stopped short")
	for _, value in writable do
		rawset(value, MARK, false)
	end
end
