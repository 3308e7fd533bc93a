local Support = require("./Support")
local expect, raises = Support.expect, Support.raises
local RunService = game:GetService("RunService")

return {
	["a frame has its steps in order"] = function()
		RunService.Heartbeat:Wait()
		local order = {}
		for _, name in { "Heartbeat", "PostSimulation", "PreSimulation", "PreAnimation" } do
			RunService[name]:Once(function()
				table.insert(order, name)
			end)
		end
		task.delay(0, table.insert, order, "delay")
		task.defer(table.insert, order, "defer")
		task.wait(0.1)
		expect(order).toEqual({ "defer", "PreAnimation", "PreSimulation", "PostSimulation", "delay", "Heartbeat" })
	end,

	["one clock drives them all"] = function()
		local function read()
			return {
				os.clock(),
				tick(),
				time(),
				DateTime.now().UnixTimestampMillis / 1000,
				workspace:GetServerTimeNow(),
			}
		end
		local before = read()
		expect(task.wait(120)).toBeCloseTo(120, 0.02)
		for index, after in read() do
			expect(after - before[index]).toBeCloseTo(120, 0.02)
		end
		expect(os.date("%Y-%m-%dT%H:%M:%SZ")).toBe(DateTime.now():ToIsoDate())
	end,

	["a loop that spins on the clock ends"] = function()
		local started, turns = os.clock(), 0
		while os.clock() - started < 0.01 do
			turns += 1
		end
		expect(turns).toBeGreaterThan(100)
	end,

	["a cancelled thread never resumes"] = function()
		local thread = task.spawn(function()
			task.wait(1)
			error("resumed")
		end)
		task.cancel(thread)
		task.wait(2)
		expect(coroutine.status(thread)).toBe("dead")
		raises("cannot cancel", task.cancel, coroutine.running())
	end,

	["a server has no render step"] = function()
		raises("local scripts", RunService.RenderStepped.Connect, RunService.RenderStepped, print)
	end,
}
