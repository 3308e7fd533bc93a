--!strict
local expect = require("@perilune").expect

return {
	["compares tables at every depth"] = function()
		expect({ coins = { 1, 2 } }).toEqual({ coins = { 1, 2 } })
	end,

	["waits a minute in no time"] = function()
		local isDone = false
		task.delay(60, function()
			isDone = true
		end)
		task.wait(61)
		expect(isDone).toBe(true)
	end,
}
