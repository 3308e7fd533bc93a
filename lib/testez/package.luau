--!strict
--- What a project's own `require` of TestEZ gives: `TestBootstrap`, for a script that runs specs itself.

local Collector = require("../../runtime/collector")
local Executor = require("../../runtime/executor")
local Front = require("./front")
local Host = require("../../runtime/host")

export type Results = { successCount: number, failureCount: number, skippedCount: number, errors: { string } }
export type Reporter = { read report: (Results) -> () }
export type Options = { testNamePattern: string?, extraEnvironment: { [string]: any }? }

type Found = { module: any, nesting: { string }, order: string }

local function attempt(callback: Collector.Callback, ...: any): (Host.Failure?, any)
	local hasPassed, result = xpcall(callback, function(raised: any): Host.Failure
		return { message = tostring(raised), traceback = debug.traceback() }
	end, ...)
	return if hasPassed then nil else result, nil
end

local function findSpecs(instance: any, outer: { string }, found: { Found })
	local nesting = table.clone(outer)
	if instance.Name ~= "init.spec" then
		table.insert(nesting, (string.gsub(instance.Name, "%.spec$", "")))
	end
	if instance:IsA("ModuleScript") and string.match(instance.Name, "%.spec$") then
		table.insert(found, { module = instance, nesting = nesting, order = string.lower(table.concat(nesting, " ")) })
	end
	for _, child in instance:GetChildren() do
		findSpecs(child, nesting, found)
	end
end

local TextReporter = table.freeze({
	report = function(results: Results)
		print(`{results.successCount} passed, {results.failureCount} failed, {results.skippedCount} skipped`)
		for _, message in results.errors do
			task.spawn(error, message, 0)
		end
	end,
})

local function run(_: any, roots: { any }, reporter: Reporter?, options: Options?): Results
	local found: { Found } = {}
	for _, root in roots do
		findSpecs(root, {}, found)
	end
	table.sort(found, function(left: Found, right: Found): boolean
		return left.order < right.order
	end)

	local suite = Front.newSuite(attempt, options and options.extraEnvironment)
	local load = getfenv(0).require
	for position, spec in found do
		suite.add({ spec = position, fullName = table.concat(spec.nesting, " ") }, spec.nesting, load(spec.module))
	end

	local results: Results = { successCount = 0, failureCount = 0, skippedCount = 0, errors = {} }
	local pattern = options and options.testNamePattern
	local name, isShared = "", false
	Executor.run(suite.root, {
		invoke = suite.invoke,
		isSelected = function(): boolean
			return true
		end,
		isSkipped = function(test: Collector.Node): boolean
			local spacedName = string.gsub(test.site.fullName, " › ", " ")
			return suite.isSkipped(test, #suite.focuses > 0) or pattern ~= nil and not string.find(spacedName, pattern)
		end,
		begin = function(_: number, fullName: string, isSharedStep: boolean)
			name, isShared = fullName, isSharedStep
		end,
		finish = function(status: Host.Status, failures: { Host.Failure }?)
			for _, failure in failures or {} do
				table.insert(results.errors, `{name}: {failure.message}\n{failure.traceback or ""}`)
			end
			results.failureCount += if status == "failed" then 1 else 0
			results.successCount += if status == "passed" and not isShared then 1 else 0
			results.skippedCount += if status == "skipped" then 1 else 0
		end,
	});
	(reporter or TextReporter).report(results)
	return results
end

return table.freeze({
	TestBootstrap = table.freeze({ run = run }),
	Reporters = table.freeze({
		TextReporter = TextReporter,
		TextReporterQuiet = TextReporter,
		TeamCityReporter = TextReporter,
	}),
})
