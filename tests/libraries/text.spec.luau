local DateTime = require("@lune/datetime")
local Support = require("./Support")
local luau = require("@lune/luau")
local regex = require("@lune/regex")
local stdio = require("@lune/stdio")
local expect, raises = Support.expect, Support.raises

return {
	["a regex finds, captures, splits and replaces"] = function()
		local pair = regex.new("(?P<key>é+)=(\\d)?")
		local found, groups = pair:find("aé=1"), pair:captures("éé=")
		expect({ found.start, found.finish, found.len, found.text }).toEqual({ 2, 5, 4, "é=1" })
		expect({ #groups, groups:group("key").text, groups:format("<$key$2>") }).toEqual({ 2, "éé", "<éé>" })
		expect(groups:get(2) or groups:get(-1) or pair:find("none") or found.other).toBeNil()
		expect(pair:split("aé=bé=2c")).toEqual({ "a", "b", "c" })
		expect({ pair:replace("é=1é=2", "$2"), pair:replaceAll("é=1é=2", "$2") }).toEqual({ "1é=2", "12" })
		raises("unclosed group", regex.new, "(")
		raises("not valid UTF-8", pair.isMatch, pair, "\255")
	end,

	["a date is converted and formatted"] = function()
		local values = { year = 2030, month = 1, day = 2, hour = 3, minute = 4, second = 5, millisecond = 250 }
		local moment = DateTime.fromUniversalTime(values)
		expect(moment:toUniversalTime()).toEqual(values)
		expect(moment:toRfc3339()).toBe("2030-01-02T03:04:05.250+00:00")
		expect(moment:formatUniversalTime("%A %B", "fr")).toBe("mercredi janvier")
		expect(DateTime.fromUnixTimestamp(0.25):formatUniversalTime("%3f %q %B", "fr")).toBe("250 1 janvier")
		expect(DateTime.fromLocalTime(moment:toLocalTime()) == moment).toBe(true)
		expect(DateTime.fromRfc2822(moment:toRfc2822()) < moment).toBe(true)
		expect(DateTime.fromUnixTimestamp(-1.5).unixTimestampMillis).toBe(-1500)
	end,

	["a bad date is refused"] = function()
		local values = { year = 2030, month = 2, day = 30, hour = 0, minute = 0, second = 0 }
		raises("no such day", DateTime.fromUniversalTime, values)
		raises("'year' is missing", DateTime.fromUniversalTime, {})
		raises("out of range", DateTime.fromUnixTimestamp, 0 / 0)
		raises('"soon"', DateTime.fromRfc3339, "soon")
		raises("not a valid format", DateTime.now().formatLocalTime, DateTime.now(), "%Q")
	end,

	["now is on the virtual clock"] = function()
		local before = DateTime.now().unixTimestamp
		require("@lune/task").wait(100)
		expect(DateTime.now().unixTimestamp - before).toBeCloseTo(100, 1.5)
	end,

	["code is loaded from source or bytecode, with its own globals"] = function()
		expect(luau.load(luau.compile("return ... + 1", { optimizationLevel = 2 }))(1)).toBe(2)
		local source = "return seen, math ~= nil"
		expect({ luau.load(source, { environment = { seen = 1 } })() }).toEqual({ 1, true })
		expect({ luau.load(source, { environment = { seen = 2 }, injectGlobals = false })() }).toEqual({ 2, false })
		raises("chunk:1: own", luau.load("error('own')", "=chunk"))
		raises("syntax error", luau.load, "do")
		raises("must be 0, 1 or 2", luau.compile, "", { debugLevel = 3 })
	end,

	["stdio styles text, and a spec has no input"] = function()
		expect(stdio.color("red") .. stdio.style("bold")).toBe("\27[31m\27[1m")
		expect(stdio.format(regex.new("a"), Vector3.one, nil)).toBe("<Regex(a)> <Vector3(1, 1, 1)> nil")
		expect(stdio.readLine()).toBe("")
		raises("nobody to prompt", stdio.prompt)
	end,
}
