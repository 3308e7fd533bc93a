local Support = require("./Support")
local expect, make, raises = Support.expect, Support.make, Support.raises
local HttpService, LogService = game:GetService("HttpService"), game:GetService("LogService")

local ACCENT = utf8.char(0x301)

return {
	["JSON follows Roblox's rules"] = function()
		expect(HttpService:JSONEncode({ 1, 0.5, "a\n", { ignored = true, [1] = 2 }, {} })).toBe('[1,0.5,"a\\n",[2],[]]')
		expect(HttpService:JSONDecode('{"a":[1,null,3]}')).toEqual({ a = { 1, nil, 3 } })
		raises("Can't parse JSON", HttpService.JSONDecode, HttpService, "{")
		raises("Can't convert to JSON", HttpService.JSONEncode, HttpService, { "\255" })
	end,

	["a GUID is of version 4"] = function()
		expect(string.match(HttpService:GenerateGUID(false), "^%x+%-%x+%-4%x+%-%x+%-%x+$")).toBeA("string")
	end,

	["Debris destroys its oldest item to make room"] = function()
		local first = make("Folder", { Parent = workspace })
		game.Debris:AddItem(first, 100)
		for _ = 1, 1000 do
			game.Debris:AddItem(make("Folder"), 1)
		end
		expect(first.Parent).toBeNil()
	end,

	["LogService fills templates, keeps history and raises structured errors"] = function()
		LogService:ClearOutput()
		LogService:Warn("{{{who}}} {unknown}", { who = workspace })
		local entry = LogService:GetLogHistory()[1]
		expect({ entry.message, entry.messageType }).toEqual({
			"{Workspace} {unknown}",
			Enum.MessageType.MessageWarning,
		})
		local _, raised = pcall(LogService.Error, LogService, "code {code}", { code = 7 })
		expect({ tostring(raised), raised.context.code }).toEqual({ "code 7", 7 })
	end,

	["a service is made on demand, once"] = function()
		expect(game:FindService("Teams")).toBeNil()
		expect(game:GetService("Teams")).toBe(game.Teams)
		expect(game:GetService("Part")).toBeNil()
	end,

	["Roblox's sandbox applies"] = function()
		raises("not available", loadstring, "return 1")
		raises("'count'", collectgarbage, "collect")
		expect(getmetatable(workspace)).toBe("The metatable is locked")
		local widths = {}
		for first, last in utf8.graphemes("ae" .. ACCENT) do
			table.insert(widths, last - first + 1)
		end
		expect(widths).toEqual({ 1, 3 })
		expect(utf8.nfcnormalize("e" .. ACCENT)).toBe(utf8.char(0xE9))
	end,
}
