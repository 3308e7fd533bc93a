local Support = require("./Support")
local expect, make, raises, assign = Support.expect, Support.make, Support.raises, Support.assign

return {
	["errors are strings that carry the caller's line"] = function()
		raises('InstanceSpec:7: Nope is not a valid member of Workspace "Workspace"', function()
			return workspace.Nope
		end)
		raises("Expected ':' not '.'", workspace.GetChildren)
		raises('Unable to create an Instance of type "Workspace"', Instance.new, "Workspace")
		raises("is not a valid Service name", game.GetService, game, "Nope")
	end,

	["a parent cannot be the instance, its descendant, or set after Destroy"] = function()
		local outer = make("Folder")
		local inner = make("Folder", { Parent = outer })
		raises("its own parent", assign, outer, "Parent", outer)
		raises("circular reference", assign, outer, "Parent", inner)
		outer:Destroy()
		expect(inner.Parent).toBeNil()
		raises("is locked", assign, inner, "Parent", workspace)
		raises("is locked", workspace.Destroy, workspace)
	end,

	["a search by class among many children follows their order as they come and go"] = function()
		local folder = make("Folder")
		for number = 1, 90 do
			make(({ "Part", "IntValue", "WedgePart" })[number % 3 + 1], { Parent = folder })
		end
		for step = 1, 120 do
			local firsts = {}
			for _, child in folder:GetChildren() do
				firsts[child.ClassName] = firsts[child.ClassName] or child
				firsts.BasePart = firsts.BasePart or if child:IsA("BasePart") then child else nil
			end
			expect(folder:FindFirstChildWhichIsA("BasePart")).toBe(firsts.BasePart)
			expect(folder:FindFirstChildOfClass("Part")).toBe(firsts.Part)
			expect(folder:FindFirstChildOfClass("Model")).toBe(firsts.Model)
			expect(folder:FindFirstChildOfClass("BasePart")).toBeNil()
			local moved = firsts.BasePart or make("Model")
			moved.Parent = nil
			moved.Parent = if step % 4 == 0 then folder else nil
		end
	end,

	["a name with any one letter wrong is no member"] = function()
		local part, value = make("Part"), make("NumberValue")
		for _, name in { "IsA", "Name", "Parent", "Anchored", "Transparency", "AssemblyLinearVelocity" } do
			expect(part[name] ~= nil or name == "Parent").toBe(true)
			for position = 1, #name do
				local wrong = `{name:sub(1, position - 1)}_{name:sub(position + 1)}`
				raises("is not a valid member", function()
					return part[wrong]
				end)
			end
		end
		for _, padded in { "\0IsA", "IsA\0", "ValueValue", "Valuealue" } do
			raises("is not a valid member", function()
				return value[padded]
			end)
		end
	end,

	["enum properties that no place saves start as items"] = function()
		local tween = game:GetService("TweenService"):Create(make("NumberValue"), TweenInfo.new(), { Value = 1 })
		expect(tween.PlaybackState).toBe(Enum.PlaybackState.Begin)
		expect(game.CreatorType).toBe(Enum.CreatorType.User)
		expect(game:GetService("UserInputService").MouseBehavior).toBe(Enum.MouseBehavior.Default)
	end,

	["a clone redirects references inside it and leaves out what is not archivable"] = function()
		local model = make("Model")
		model.PrimaryPart = make("Part", { Parent = model })
		make("ObjectValue", { Name = "Outside", Value = workspace, Parent = model })
		make("Folder", { Name = "Private", Archivable = false, Parent = model })
		model:AddTag("Car")
		local copy = model:Clone()
		expect(copy.PrimaryPart).toBe(copy.Part)
		expect(copy.Outside.Value).toBe(workspace)
		expect(copy:FindFirstChild("Private")).toBeNil()
		expect(copy:GetTags()).toEqual({ "Car" })
		expect(#Instance.fromExisting(model):GetChildren()).toBe(0)
	end,

	["children keep their order and are found by name, among thousands"] = function()
		local parent = make("Folder")
		for index = 1, 3000 do
			make("Folder", { Name = `c{index}`, Parent = parent })
			expect(parent:FindFirstChild(`c{index}`).Parent).toBe(parent)
		end
		for index = 1, 2990 do
			parent[`c{index}`]:Destroy()
		end
		parent.c2999.Name = "c3000"
		expect(parent:FindFirstChild("c2999")).toBeNil()
		expect(parent.c3000).toBe(parent:GetChildren()[9])
	end,

	["WaitForChild ends on a rename, or with nil at its timeout"] = function()
		local parent = make("Folder")
		local child = make("Folder", { Parent = parent })
		task.delay(1, assign, child, "Name", "Door")
		expect(parent:WaitForChild("Door")).toBe(child)
		local started = os.clock()
		expect(parent:WaitForChild("Window", 2)).toBeNil()
		expect(os.clock() - started).toBeCloseTo(2, 0.05)
	end,

	["a property takes only its own type"] = function()
		local part = make("Part")
		raises("Vector3 expected, got number", assign, part, "Size", 1)
		raises("bool expected, got string", assign, part, "Anchored", "yes")
		raises("string expected, got nil", assign, part, "Name", nil)
		raises("Color3 expected, got BrickColor", assign, part, "Color", BrickColor.Red())
		raises("for enum Material", assign, part, "Material", Enum.Font.Code)
		raises("BasePart expected, got Folder", assign, make("Model"), "PrimaryPart", make("Folder"))
		raises("read only", assign, part, "Mass", 1)
		raises("String too long", assign, make("StringValue"), "Value", string.rep("x", 200_001))
		part.Name, part.Material = 12, 816
		expect({ part.Name, part.Material }).toEqual({ "12", Enum.Material.Concrete })
	end,

	["properties that are views of others stay in step"] = function()
		local part = make("Part", { Position = Vector3.new(1, 2, 3), BrickColor = BrickColor.new("Really red") })
		part.Orientation = Vector3.new(0, 90, 0)
		expect(part.CFrame:FuzzyEq(CFrame.new(1, 2, 3) * CFrame.Angles(0, math.pi / 2, 0))).toBe(true)
		expect(part.Color).toBe(Color3.new(1, 0, 0))
		expect(make("ImageLabel", { Image = "rbxassetid://5" }).ImageContent).toBe(Content.fromAssetId(5))
		expect(make("TextLabel", { Font = Enum.Font.SourceSansBold }).FontFace.Bold).toBe(true)
		expect(make("TextLabel", { Font = Enum.Font.BuilderSans }).Font).toBe(Enum.Font.BuilderSans)
		expect(make("UICorner").CornerRadius).toBe(UDim.new(0, 8))
		expect(make("Script", { Enabled = false }).Disabled).toBe(true)
		expect(make("Humanoid").Health).toBe(100)
		game.Lighting.ClockTime = 6.5
		expect(game.Lighting.TimeOfDay).toBe("06:30:00")
	end,

	["a property can be reset to its default"] = function()
		local frame = make("Frame", { Rotation = 45 })
		expect(frame:IsPropertyModified("Rotation")).toBe(true)
		frame:ResetPropertyToDefault("Rotation")
		expect(frame.Rotation).toBe(0)
	end,

	["attributes refuse bad names and types"] = function()
		local folder = make("Folder")
		raises("reserved", folder.SetAttribute, folder, "RBXThing", 1)
		raises("only letters", folder.SetAttribute, folder, "a b", 1)
		raises("Instance is not a supported", folder.SetAttribute, folder, "A", workspace)
		folder:SetAttribute("a.b/c-d", UDim2.fromScale(1, 1))
		expect(folder:GetAttributes()).toEqual({ ["a.b/c-d"] = UDim2.new(1, 0, 1, 0) })
	end,
}
