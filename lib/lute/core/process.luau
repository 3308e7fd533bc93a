--!strict
--- `@lute/process`.

local lacking = require("../lacking")
local library = require("../library")

local Native = library("@lute/perilune")
local Process = library("@lune/process")

type Options = { cwd: any, env: { [string]: string }?, stdio: string?, system: string? }

local STDIO: { [string]: string } = { default = "default", inherit = "forward", none = "none" }
-- On Windows, Lune's own choice would be PowerShell.
local SHELL: any = if Process.os == "windows" then "cmd" else true

local function execute(program: string, arguments: { string }, options: Options, shell: any): any
	local stdio = STDIO[options.stdio or "default"] or error(`'{options.stdio}' is not a kind of stdio`, 3)
	local cwd = options.cwd and tostring(options.cwd)
	local variables = table.clone(library("@lune/process").env)
	for name, value in options.env or {} :: { [string]: string } do
		variables[name] = value
	end
	local result = Process.exec(program, arguments, { cwd = cwd, env = variables, stdio = stdio, shell = shell })
	return { ok = result.ok, exitcode = result.code, stdout = result.stdout, stderr = result.stderr }
end

local process: { [string]: any } = table.clone(Native.process)
process.exit = Process.exit

-- This module outlives worlds, and each has its own arguments and variables.
local perWorld = table.freeze({
	__index = function(_: any, key: string): any
		local own = library("@lune/process")
		if key == "args" then
			return { Native.scriptName(), table.unpack(own.args) }
		end
		return if key == "env" then own.env else nil
	end,
})
setmetatable(process :: any, perWorld)

function process.run(words: { string }, options: Options?): any
	if type(words) ~= "table" or #words == 0 then
		error("process.run expects a table of the program and its arguments", 2)
	end
	return execute(words[1], table.move(words, 2, #words, 1, {}), options or {} :: any, nil)
end

function process.system(command: string, options: Options?): any
	if type(command) ~= "string" then
		error("process.system expects a line for the shell", 2)
	end
	return execute(command, {}, options or {} :: any, options and options.system or SHELL)
end

return lacking("process", process, { "onSignal" })
