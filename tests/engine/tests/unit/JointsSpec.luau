local Support = require("./Support")
local expect, make, near, part = Support.expect, Support.make, Support.near, Support.part

local LOOSE = { Anchored = false }

local function join(className, first, second, properties)
	local joint = make(className, properties)
	joint.Part0, joint.Part1, joint.Parent = first, second, first
	return joint
end

return Support.inScenes({
	["a weld moves the part that is not the root, whichever end that is"] = function(scene)
		local base, arm = part(scene, 0, 10, 0), part(scene, 9, 9, 9, LOOSE)
		local weld = join("Weld", arm, base, { C0 = CFrame.new(0, 3, 0) })
		near(arm.Position, Vector3.new(0, 7, 0))
		weld.C1 = CFrame.new(1, 0, 0)
		weld:Destroy()
		near(arm.Position, Vector3.new(1, 7, 0))
		expect(base:GetJoints()).toEqual({})
	end,

	["a weld waits until it is in the workspace, and so does its clone"] = function(scene)
		local model = make("Model")
		local arm = part(model, 9, 9, 9, { Anchored = false, Name = "Arm" })
		join("Weld", part(model, 0, 1, 0), arm)
		near(arm.Position, Vector3.one * 9)
		local copy = model:Clone()
		copy.Parent = scene
		near(copy.Arm.Position, Vector3.yAxis)
	end,

	["CFrame carries an assembly, and Position moves one part of it"] = function(scene)
		local base, arm, hand = part(scene, 0, 0, 0), part(scene, 0, 0, 0, LOOSE), part(scene, 5, 0, 0, LOOSE)
		local weld = join("Weld", base, arm)
		join("WeldConstraint", arm, hand)
		arm.Position = Vector3.new(0, 4, 0)
		near(weld.C1.Position, Vector3.new(0, -4, 0))
		near(hand.Position, Vector3.new(5, 0, 0))
		base.CFrame = CFrame.Angles(0, 0, math.pi / 2)
		task.wait(1)
		near(arm.Position, Vector3.new(-4, 0, 0))
		near(hand.Position, Vector3.new(0, 5, 0))
	end,

	["joints between anchored parts, and redundant ones, are idle"] = function(scene)
		local a, b, c = part(scene, 0, 0, 0), part(scene, 5, 0, 0), part(scene, 9, 0, 0, LOOSE)
		local between, first, second = join("Weld", a, b), join("WeldConstraint", a, c), join("WeldConstraint", a, c)
		expect({ between.Active, first.Active, second.Active }).toEqual({ false, true, false })
		near(b.Position.X, 5)
		b.Anchored = false
		near(b.Position.X, 0)
		expect(c.AssemblyRootPart).toBe(a)
		expect(c.AssemblyMass).toBe(math.huge)
		expect(c:IsGrounded()).toBe(true)
	end,

	["the root is chosen by mass, priority and size"] = function(scene)
		local small, large =
			part(scene, 0, 0, 0, LOOSE), part(scene, 9, 0, 0, { Anchored = false, Size = Vector3.one * 4 })
		join("WeldConstraint", small, large)
		expect(small.AssemblyRootPart).toBe(large)
		near(small.AssemblyCenterOfMass, Vector3.new(8, 0, 0))
		small.RootPriority = 1
		expect(large.AssemblyRootPart).toBe(small)
		small.Massless = true
		near(small.AssemblyMass, large.Mass)
	end,

	["a motor takes its Transform when physics steps, and turns at its speed"] = function(scene)
		local door = part(scene, 0, 0, 0, LOOSE)
		local motor = join("Motor6D", part(scene, 0, 0, 0), door, { Transform = CFrame.new(0, 2, 0) })
		near(door.Position.Y, 0)
		task.wait()
		near(door.Position.Y, 2)
		motor.MaxVelocity, motor.DesiredAngle = 0.01, 1
		task.wait(0.5)
		near(motor.CurrentAngle, 0.3)
		task.wait(5)
		near(door.Orientation.Z, math.deg(1))
	end,

	["a RigidConstraint lines up its attachments"] = function(scene)
		local hat = part(scene, 9, 9, 9, LOOSE)
		local top = make("Attachment", { Position = Vector3.yAxis, Parent = part(scene, 0, 5, 0) })
		local rigid = make("RigidConstraint", { Attachment0 = top, Attachment1 = make("Attachment", { Parent = hat }) })
		rigid.Parent = hat
		near(hat.Position, Vector3.new(0, 6, 0))
		top.Position *= 2
		near(rigid.Attachment1.WorldPosition, Vector3.new(0, 7, 0))
		expect(top:GetConstraints()).toEqual({ rigid })
	end,

	["a model without a primary part keeps its pivot once it has been moved"] = function(scene)
		local model = make("Model", { Parent = scene })
		local a, b = part(model, 0, 0, 0), part(model, 10, 0, 0)
		near(model:GetPivot().Position, Vector3.new(5, 0, 0))
		local changes = Support.record(a.Changed)
		model:PivotTo(CFrame.Angles(0, math.pi / 2, 0))
		task.wait()
		expect(changes).toEqual({ "CFrame" })
		near(b.Position, Vector3.new(0, 0, -5))
		near(model:GetExtentsSize(), Vector3.new(12, 2, 2))
		b.Position = Vector3.one * 50
		near(model.WorldPivot.Position, Vector3.zero)
	end,

	["pivoting and scaling do not drift"] = function(scene)
		local model = make("Model", { Parent = scene })
		local tip = part(model, 0.3, 7.1, 0, { Size = Vector3.new(0.7, 1.1, 1.3) })
		model.PrimaryPart = part(model, 0, 0, 0)
		local position, size = tip.Position, tip.Size
		for step = 1, 500 do
			model:PivotTo(CFrame.new(step * 37, 0, 0) * CFrame.Angles(step, step, 0))
		end
		model:PivotTo(CFrame.identity)
		model:ScaleTo(1.37)
		model:ScaleTo(1)
		expect({ tip.Position, tip.Size }).toEqual({ position, size })
	end,

	["scaling reaches joints, attachments and inner models"] = function(scene)
		local model = make("Model", { Parent = scene })
		local inner = make("Model", { Parent = model })
		local base, arm = part(model, 0, 0, 0), part(inner, 0, 0, 0, LOOSE)
		local muzzle = make("Attachment", { Position = Vector3.xAxis, Parent = arm })
		join("Weld", base, arm, { C0 = CFrame.new(0, 3, 0) })
		model.PrimaryPart = base
		model:ScaleTo(2)
		near(muzzle.WorldPosition, Vector3.new(2, 6, 0))
		expect({ model:GetScale(), inner:GetScale() }).toEqual({ 2, 2 })
		Support.raises("above zero", model.ScaleTo, model, 0)
	end,

	["MoveTo lifts a model out of what is in the way"] = function(scene)
		local model = make("Model", { Parent = scene })
		local body = part(model, 50, 0, 0)
		part(scene, 0, 0, 0)
		part(scene, 0, 2, 0)
		model:MoveTo(Vector3.zero)
		near(body.Position, Vector3.new(0, 4, 0))
	end,

	["network ownership is chosen for a whole assembly that is not anchored"] = function(scene)
		local body, wheel = part(scene, 0, 0, 0, LOOSE), part(scene, 5, 0, 0, LOOSE)
		join("WeldConstraint", body, wheel)
		expect(body:GetNetworkOwnershipAuto()).toBe(true)
		wheel:SetNetworkOwner(nil)
		expect({ body:GetNetworkOwnershipAuto(), body:GetNetworkOwner() }).toEqual({ false })
		body.Anchored = true
		Support.raises("anchored", wheel.SetNetworkOwner, wheel)
	end,

	["a primary part from outside lasts until the next frame"] = function(scene)
		local model = make("Model", { Parent = scene, PrimaryPart = part(scene, 0, 0, 0) })
		expect(model.PrimaryPart.Parent).toBe(scene)
		task.wait()
		expect(model.PrimaryPart).toBe(nil)
		Support.raises("no PrimaryPart", model.GetPrimaryPartCFrame, model)
	end,
})
