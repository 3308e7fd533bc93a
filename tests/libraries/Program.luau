-- The children of process.spec.luau. The first argument chooses one.
local process = require("@lune/process")
local stdio = require("@lune/stdio")
local task = require("@lune/task")

local programs = {}

function programs.echo()
	print(table.concat(process.args, " ", 2), process.env.WORD)
end

function programs.complain()
	stdio.write(process.cwd)
	stdio.ewrite("no")
	process.exit(3)
end

function programs.copy()
	stdio.write(stdio.readLine())
	stdio.write(stdio.readToEnd())
end

function programs.pause()
	task.wait(0.2)
end

programs[process.args[1]]()
