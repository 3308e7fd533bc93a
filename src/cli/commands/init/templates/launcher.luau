--!strict
-- `lune run test [ARGS...]` runs `perilune test [ARGS...]`. The settings are in perilune.toml.
local process = require("@lune/process")

local arguments = { "test" }
for _, argument in process.args do
	table.insert(arguments, argument)
end
process.exit(process.exec("perilune", arguments, { stdio = "forward" }).code)
