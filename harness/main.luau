--!strict
--- Where a real engine enters: runs the jobs of a request, and gives a report of them as JSON.

local Counters = require("./counters")
local Job = require("../runtime/job")
local Recorder = require("./recorder")
local Tidy = require("./tidy")
local Reloadable = require("./reloadable")
local newHost = require("./host")
local runJob = require("../lib/main")

local HttpService = game:GetService("HttpService")

local PROTOCOL = 1

--- JSON holds only UTF-8, and specs print any bytes.
local function escaped(value: any): any
	if type(value) == "string" then
		return (
			string.gsub(value, "[%%%c\128-\255]", function(character: string): string
				return string.format("%%%02X", string.byte(character))
			end)
		)
	elseif type(value) ~= "table" then
		return value
	end
	local copy = {}
	for key, item in value do
		copy[key] = escaped(item)
	end
	return copy
end

--- A request names each module by its reloadable copy's key.
local function withModules(job: any, copies: Reloadable.Copies): Job.Job
	for _, file in job.setupFiles do
		file.module = copies.moduleOf(file.module)
	end
	for _, spec in job.specs do
		spec.module = copies.moduleOf(spec.module)
		spec.chunk = copies.chunkOf(spec.module)
		spec.jestConfig = spec.jestConfig and copies.moduleOf(spec.jestConfig)
		spec.snapshots = spec.snapshots and copies.moduleOf(spec.snapshots)
	end
	for name, key in job.ownFrameworks or {} do
		job.ownFrameworks[name] = copies.moduleOf(key)
	end
	return job
end

--- The report leaves out the jobs that there was no time to start.
return function(requestText: string, options: Recorder.Options): string
	local request = HttpService:JSONDecode(requestText)
	if request.protocol ~= PROTOCOL then
		error(`the request is in protocol {request.protocol}, and this harness in {PROTOCOL}`, 0)
	end
	local started, copies, reports = os.clock(), Reloadable.find(), {}
	local tidy = if request.isPlaying then nil else Tidy.watch()
	for position, entry in request.jobs do
		local job = withModules(entry.job, copies)
		local recorder = Recorder.start(request, options, job)
		local outcome = runJob(newHost(request, copies, recorder), job)
		local isLast: boolean = position == #request.jobs or os.clock() - started > options.seconds
		-- A remote's handler may still be waiting, and no later job would hear of its error.
		local record = recorder.stop(entry.lingers == true or isLast and request.isPlaying == true)
		table.insert(reports, { job = entry.number, outcome = outcome, record = record, counters = Counters.take() })
		if tidy then
			tidy()
		end
		if isLast then
			break
		end
	end
	return HttpService:JSONEncode(escaped({ protocol = PROTOCOL, runId = request.runId, jobs = reports }))
end
