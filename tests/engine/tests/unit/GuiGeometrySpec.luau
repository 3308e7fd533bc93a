local Support = require("./Support")
local expect, make = Support.expect, Support.make

local function frame(parent, width, height, properties)
	local object = make("Frame", properties)
	object.Size, object.Parent = UDim2.fromOffset(width, height), parent
	return object
end

local function box(object)
	local position, size = object.AbsolutePosition, object.AbsoluteSize
	return { position.X, position.Y, size.X, size.Y }
end

return {
	["a screen, with and without the top bar"] = function()
		local screen = make("ScreenGui", { Parent = game:GetService("StarterGui") })
		local half = UDim2.fromScale(0.5, 0.5)
		local dialog = make("Frame", { Size = half, Position = half, AnchorPoint = Vector2.one / 2, Parent = screen })
		expect(box(screen)).toEqual({ 0, 0, 1920, 1022 })
		screen.IgnoreGuiInset = true
		expect(box(dialog)).toEqual({ 480, 212, 960, 540 })
	end,

	["padding, scale and constraints"] = function()
		local outer = frame(nil, 200, 100)
		make("UIPadding", { PaddingLeft = UDim.new(0.1, 0), PaddingBottom = UDim.new(0, 10), Parent = outer })
		local inner = make("Frame", { Size = UDim2.fromScale(1, 1), Parent = make("Folder", { Parent = outer }) })
		expect(box(inner)).toEqual({ 20, 0, 180, 90 })
		make("UISizeConstraint", { MaxSize = Vector2.new(60, 500), Parent = inner })
		make("UIAspectRatioConstraint", { AspectRatio = 2, Parent = inner })
		expect(box(inner)).toEqual({ 20, 0, 60, 30 })
		make("UIScale", { Scale = 2, Parent = outer })
		expect(box(inner)).toEqual({ 40, 0, 120, 60 })
	end,

	["a list sorts, aligns and skips what is hidden, and its container can fit it"] = function()
		local panel = frame(nil, 100, 0, { AutomaticSize = "Y" })
		local list = make("UIListLayout", { SortOrder = "LayoutOrder", Padding = UDim.new(0, 5), Parent = panel })
		list.HorizontalAlignment = "Center"
		local last = frame(panel, 40, 10, { LayoutOrder = 2 })
		frame(panel, 60, 20, { LayoutOrder = 1 })
		frame(panel, 99, 99, { Visible = false })
		expect(box(last)).toEqual({ 30, 25, 40, 10 })
		expect(list.AbsoluteContentSize).toBe(Vector2.new(60, 35))
		expect(box(panel)).toEqual({ 0, 0, 100, 35 })
	end,

	["a grid fills rows from its corner"] = function()
		local panel, cells = frame(nil, 310, 500), {}
		local grid = make("UIGridLayout", { Parent = panel })
		for index = 1, 4 do
			cells[index] = frame(panel, 1, 1)
		end
		expect(box(cells[4])).toEqual({ 0, 105, 100, 100 })
		expect({ grid.AbsoluteCellCount, grid.AbsoluteContentSize }).toEqual({
			Vector2.new(3, 2),
			Vector2.new(310, 205),
		})
		grid.FillDirectionMaxCells, grid.StartCorner = 2, "TopRight"
		expect(box(cells[3])).toEqual({ 105, 105, 100, 100 })
	end,

	["a scrolling frame shifts its children"] = function()
		local window =
			make("ScrollingFrame", { Size = UDim2.fromOffset(100, 100), CanvasSize = UDim2.fromOffset(0, 300) })
		window.CanvasPosition = Vector2.new(0, 50)
		expect(box(frame(window, 10, 10))).toEqual({ 0, -50, 10, 10 })
		expect(window.AbsoluteWindowSize).toBe(Vector2.new(100 - window.ScrollBarThickness, 100))
	end,

	["a measure follows what is no part of the GUI: a folder above it, or its part"] = function()
		local folder = make("Folder", { Parent = frame(nil, 100, 100) })
		local inner = make("Frame", { Size = UDim2.fromScale(1, 1), Parent = folder })
		local wide = frame(nil, 300, 100)
		expect(inner.AbsoluteSize.X).toBe(100)
		folder.Parent = wide
		expect(inner.AbsoluteSize.X).toBe(300)

		local sign = make("Part", { Size = Vector3.new(4, 2, 1) })
		folder.Parent = make("SurfaceGui", { SizingMode = "PixelsPerStud", PixelsPerStud = 10, Parent = sign })
		expect(inner.AbsoluteSize).toBe(Vector2.new(40, 20))
		task.delay(1, Support.assign, sign, "Size", Vector3.new(6, 2, 1))
		inner:GetPropertyChangedSignal("AbsoluteSize"):Wait()
		expect(inner.AbsoluteSize).toBe(Vector2.new(60, 20))
	end,

	["a container of many children fits them all"] = function()
		local panel = frame(nil, 10, 0, { AutomaticSize = "Y" })
		make("UIListLayout", { SortOrder = "LayoutOrder", Parent = panel })
		for number = 1, 60 do
			local row = make(if number % 2 == 0 then "Frame" else "ImageLabel", { Parent = panel })
			row.Size = UDim2.fromOffset(10, 5)
			expect({ row.AbsolutePosition.Y, panel.AbsoluteSize.Y }).toEqual({ number * 5 - 5, number * 5 })
		end
	end,

	["a new listener hears of what changes after it connects, whatever an earlier one saw"] = function()
		for _, case in { { finalWidth = 20, calls = 0 }, { finalWidth = 10, calls = 1 } } do
			local panel, calls = frame(nil, 10, 10), 0
			local resized = panel:GetPropertyChangedSignal("AbsoluteSize")
			resized:Connect(error):Disconnect()
			panel.Size = UDim2.fromOffset(20, 10)
			resized:Connect(function()
				calls += 1
			end)
			panel.Size = UDim2.fromOffset(case.finalWidth, 10)
			task.wait(0.1)
			expect(calls).toBe(case.calls)
		end
	end,

	["a change is announced in the next frame"] = function()
		local panel = frame(nil, 100, 100)
		local list = make("UIListLayout", { Parent = panel })
		task.defer(frame, panel, 10, 30)
		list:GetPropertyChangedSignal("AbsoluteContentSize"):Wait()
		expect(list.AbsoluteContentSize.Y).toBe(30)
		frame(panel, 10, 5)
		list:GetPropertyChangedSignal("AbsoluteContentSize"):Wait()
		expect(list.AbsoluteContentSize.Y).toBe(35)
	end,
}
