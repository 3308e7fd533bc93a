--!strict
--- Where a lane enters: runs one job, with every dialect that perilune has. Each of the rarer
--- fronts is loaded only by a job that needs it.

local Host = require("../runtime/host")
local JestGlobals = require("./jest/globals")
local Job = require("../runtime/job")
local Session = require("../runtime/session")
local Tables = require("./tables")
local testEZ = require("./testez/dialect")

local function loaderFor(host: Host.Host, job: Job.Job): Session.Loader
	local spec, own = job.specs[1], job.ownFrameworks
	local loader: Session.Loader = {
		dialects = { testEZ(own), Tables.dialect },
		loadSetup = host.require,
		loadSpec = host.require,
	}
	if spec.form == "script" then
		loader.loadSpec = require("./script").declare
	elseif spec.form == "main" then
		loader.loadSpec = require("./script").declareMain
	elseif spec.form == "jest" and own then
		loader.loadSpec = require("./jest/own").newLoad(own.Jest, spec)
	elseif spec.form == "jest" then
		require("./jest/front").takeOver(loader, spec)
	end
	return loader
end

return function(host: Host.Host, job: Job.Job): Job.Ending
	Host.install(host)
	JestGlobals.provide(nil)
	return Session.run(job, loaderFor(host, job))
end
