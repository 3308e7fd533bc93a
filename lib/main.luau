--!strict
--- Where a lane enters: runs one job, with every dialect that perilune has.

local Host = require("../runtime/host")
local Session = require("../runtime/session")
local Tables = require("./tables")
local TestEZ = require("./testez/front")

local DIALECTS: { Session.Dialect } = { TestEZ.dialect, Tables.dialect }

return function(host: Host.Host, job: Session.Job): Session.Outcome
	Host.install(host)
	return Session.run(job, DIALECTS)
end
