local HttpService = game:GetService("HttpService")
local expect = require("@perilune").expect

return {
	["a short buffer is base64"] = function()
		expect(HttpService:JSONEncode(buffer.fromstring("hi"))).toBe('{"m":null,"t":"buffer","base64":"aGk="}')
	end,
	["an object that only resembles one stays a table"] = function()
		for _, json in { '{"t":"buffer","base64":"aGk="}', '{"m":null,"t":"buffer","base64":1234}' } do
			expect(HttpService:JSONDecode(json)).toBeA("table")
		end
	end,
	["a repetitive one is compressed, and comes back"] = function()
		local text = string.rep("ab", 5000)
		local json = HttpService:JSONEncode({ data = buffer.fromstring(text) })
		expect(#json).toBeLessThan(200)
		expect(buffer.tostring(HttpService:JSONDecode(json).data)).toBe(text)
	end,
}
