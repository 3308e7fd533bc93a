local Support = require("./Support")
local process = require("@lune/process")
local expect, raises = Support.expect, Support.raises

local PERILUNE = process.env.PERILUNE
local IS_WINDOWS = process.os == "windows"

local function program(...)
	return { "run", `{process.cwd}Program.luau`, ... }
end

return {
	["arguments meet no shell"] = function()
		local result = process.exec(PERILUNE, program("echo", "$WORD;", "*", '"%WORD%"'), { env = { WORD = "x" } })
		expect(result.stdout).toBe('$WORD; * "%WORD%" x\n')
	end,

	["a result has the code and both outputs"] = function()
		local result = process.exec(PERILUNE, program("complain"), { cwd = "/" })
		local root = if IS_WINDOWS then string.sub(process.cwd, 1, 3) else "/"
		expect(result).toEqual({ ok = false, code = 3, stdout = root, stderr = "no" })
		expect(process.exec(PERILUNE, program("echo"), { stdio = "none" }).stdout).toBe("")
	end,

	["input larger than a pipe does not block"] = function()
		local input = string.rep("x\n", 5e5)
		expect(process.exec(PERILUNE, program("copy"), { stdio = { stdin = input } }).stdout == input).toBe(true)
		expect(process.exec(PERILUNE, program("echo"), { stdio = { stdin = input } }).ok).toBe(true)
	end,

	["a child is talked to while it runs"] = function()
		local child = process.create(PERILUNE, program("copy"))
		child.stdin:write("one\ntwo")
		expect(child.stdout:read(3)).toBe("one")
		child.stdin:close()
		expect(child.stdout:readToEnd()).toBe("\ntwo")
		expect(child.stdout:read()).toBeNil()
		expect(child:status()).toEqual({ ok = true, code = 0 })
	end,

	["a timer can kill a child that is being waited for"] = function()
		local child = process.create(PERILUNE, program("copy"))
		task.delay(0.05, child.kill, child)
		expect(child:status()).toEqual({ ok = false, code = if IS_WINDOWS then 1 else 9 })
	end,

	["the clock stands still while a program runs"] = function()
		local started, timer = os.clock(), task.delay(0.02, error, "the clock moved")
		process.exec(PERILUNE, program("pause"))
		task.cancel(timer)
		expect(os.clock() - started).toBeLessThan(0.01)
	end,

	["bad input is named"] = function()
		raises("cannot run no-such-program", process.exec, "no-such-program")
		raises("list of strings", process.exec, "echo", { true })
		raises("there is no folder", process.create, "echo", {}, { cwd = "nowhere" })
		raises("choose from default", process.exec, "echo", {}, { stdio = "loud" })
	end,
}
