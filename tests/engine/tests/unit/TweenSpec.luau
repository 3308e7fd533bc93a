local Support = require("./Support")
local expect, make, raises, record = Support.expect, Support.make, Support.raises, Support.record
local TweenService, State = game:GetService("TweenService"), Enum.PlaybackState

local function linear(seconds, ...)
	return TweenInfo.new(seconds, Enum.EasingStyle.Linear, Enum.EasingDirection.In, ...)
end

local function expectNear(actual, expected, tolerance)
	expect(if math.abs(actual - expected) <= (tolerance or 1e-3) then expected else actual).toBe(expected)
end

return {
	["every easing runs from zero to one, and its directions mirror"] = function()
		local halfway = { Back = -0.0877, Bounce = 0.2344, Elastic = -0.0156, Exponential = 0.03125, Circular = 0.134 }
		for _, style in Enum.EasingStyle:GetEnumItems() do
			local inward = TweenService:GetValue(0.5, style, "In")
			expectNear(inward, halfway[style.Name] or inward)
			expectNear(TweenService:GetValue(0.5, style, "Out"), 1 - inward)
			expectNear(TweenService:GetValue(0.25, style, "InOut"), inward / 2)
			expect({ TweenService:GetValue(0, style, "Out"), TweenService:GetValue(1, style, "In") }).toEqual({ 0, 1 })
		end
	end,

	["a tween repeats and reverses, and completes once"] = function()
		local value = make("NumberValue")
		local tween = TweenService:Create(value, linear(1, 1, true), { Value = 10 })
		local ends = record(tween.Completed)
		tween:Play()
		for _, expected in { 5, 10, 5, 0, 5, 10, 5, 0, 0 } do
			task.wait(0.5)
			expectNear(value.Value, expected, 0.2)
		end
		expect({ value.Value, ends, tween.Instance }).toEqual({ 0, { State.Completed }, value })
	end,

	["Pause keeps progress, Cancel drops it, and a delay cannot be paused"] = function()
		local value = make("IntValue")
		local tween = TweenService:Create(value, linear(1, 0, false, 0.5), { Value = 4 })
		tween:Play()
		tween:Pause()
		expect(tween.PlaybackState).toBe(State.Delayed)
		task.wait(1)
		tween:Pause()
		task.wait(5)
		expect({ value.Value, tween.PlaybackState }).toEqual({ 2, State.Paused })
		tween:Play()
		task.wait(0.25)
		tween:Cancel()
		expect(value.Value).toBe(3)
		local start = time()
		tween:Play()
		expect(tween.Completed:Wait()).toBe(State.Completed)
		expectNear(time() - start, 1.5, 0.05)
	end,

	["a delayed tween first moves in the frame after its delay"] = function()
		local value = make("NumberValue")
		local tween = TweenService:Create(value, linear(1, 0, false, 100), { Value = 60 })
		local start = time()
		tween:Play()
		value.Changed:Wait()
		expectNear(time() - start, 100 + 1 / 60, 0.005)
		expectNear(value.Value, 1, 0.01)
	end,

	["tweens that end in one frame do so in the order that they were played, delayed or not"] = function()
		local delayed = TweenService:Create(make("NumberValue"), linear(0.5, 0, false, 0.5), { Value = 1 })
		local prompt = TweenService:Create(make("NumberValue"), linear(1), { Value = 1 })
		delayed:Play()
		prompt:Play()
		prompt.Completed:Wait()
		expect(delayed.PlaybackState).toBe(State.Completed)
	end,

	["only tweens of one property conflict, and each type arrives"] = function()
		local frame = make("ImageLabel")
		local goals = {
			Size = UDim2.new(1, 10, 0, 20),
			AnchorPoint = Vector2.one,
			SliceCenter = Rect.new(1, 2, 3, 4),
			Visible = false,
			ScaleType = Enum.ScaleType.Tile,
		}
		local first = TweenService:Create(frame, linear(1), { Rotation = 90, ZIndex = 9 })
		local second = TweenService:Create(frame, linear(1), goals)
		first:Play()
		second:Play()
		TweenService:Create(frame, linear(1), { Rotation = -90 }):Play()
		expect({ first.PlaybackState, second.PlaybackState }).toEqual({ State.Cancelled, State.Playing })
		task.wait(0.5)
		expectNear(frame.Size.X.Scale, 0.5, 0.02)
		task.wait(0.6)
		for name, goal in goals do
			expect(frame[name]).toBe(goal)
		end
		expect({ frame.Rotation, frame.ZIndex }).toEqual({ -90, 1 })
		raises("no property named", TweenService.Create, TweenService, frame, linear(1), { Nope = 1 })
		raises("type mismatch", TweenService.Create, TweenService, frame, linear(1), { Rotation = "5" })
	end,

	["a GUI tween gives way only to an override"] = function()
		local frame, statuses = make("Frame", { Parent = workspace }), {}
		local function note(status)
			table.insert(statuses, status.Name)
		end
		expect(frame:TweenPosition(UDim2.fromScale(1, 1), nil, nil, 1, false, note)).toBe(true)
		expect(frame:TweenPosition(UDim2.fromScale(2, 2))).toBe(false)
		local goal = UDim2.fromOffset(5, 5)
		expect(frame:TweenSizeAndPosition(goal, goal, "In", "Sine", 0.2, true, note)).toBe(true)
		task.wait(0.3)
		expect({ frame.Position, frame.Size, statuses }).toEqual({ goal, goal, { "Canceled", "Completed" } })
		frame:Destroy()
	end,

	["SmoothDamp is a critically damped spring"] = function()
		local value, speed = TweenService:SmoothDamp(0, 1, 0, 2, nil, 1)
		expectNear(value, 1 - 2 / math.exp(1))
		expectNear(speed, 1 / math.exp(1))
		expect(TweenService:SmoothDamp(Vector2.zero, Vector2.new(100, 0), Vector2.zero, 1, 1, 1).X < 1).toBe(true)
		local frame, velocity, goal = CFrame.identity, CFrame.identity, CFrame.new(1, 2, 3) * CFrame.Angles(0, 2, 0)
		for _ = 1, 240 do
			frame, velocity = TweenService:SmoothDamp(frame, goal, velocity, 0.3)
		end
		expect(frame:FuzzyEq(goal, 1e-3)).toBe(true)
	end,
}
