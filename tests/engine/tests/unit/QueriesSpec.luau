local PhysicsService = game:GetService("PhysicsService")
local Support = require("./Support")
local expect, make, near, part = Support.expect, Support.make, Support.near, Support.part

local DOWN, EAST = Vector3.new(0, -5000, 0), Vector3.new(100, 0, 0)

local function firstHit(params)
	local hit = workspace:Raycast(Vector3.zero, EAST, params)
	return hit and hit.Instance
end

return Support.inScenes({
	["each shape has its own surface and volume"] = function(scene)
		local root = math.sqrt(0.5)
		for shape, case in
			{
				Block = { 1, Vector3.yAxis, 8 },
				Ball = { root, Vector3.new(0.5, root, 0.5), math.pi * 4 / 3 },
				Cylinder = { math.sqrt(0.75), Vector3.new(0, math.sqrt(0.75), 0.5), math.pi * 2 },
				Wedge = { 0.5, Vector3.new(0, root, -root), 4 },
				CornerWedge = { -0.5, Vector3.new(0, root, root), 8 / 3 },
			}
		do
			local solid = part(scene, 0, 0, 0, { Shape = shape })
			local hit = workspace:Raycast(Vector3.new(0.5, 2000, 0.5), DOWN)
			near(hit.Position.Y, case[1])
			near(hit.Normal, case[2])
			near(solid.Mass, case[3] * 0.7)
			solid:Destroy()
		end
	end,

	["a filter that grows after a query keeps its order, and applies to the next"] = function(scene)
		local first, second, third = part(scene, 10, 0, 0), part(scene, 20, 0, 0), part(scene, 30, 0, 0)
		local params = RaycastParams.new()
		params.RespectCanCollide, params.FilterDescendantsInstances = true, { second }
		expect(firstHit(params)).toBe(first)
		params:AddToFilter(first)
		expect(pcall(params.AddToFilter, params, { third, "no instance" })).toBe(false)
		expect(firstHit(params)).toBe(third)
		expect({ params.FilterDescendantsInstances, params.RespectCanCollide }).toEqual({ { second, first }, true })
	end,

	["a ray does not meet the part that it starts in"] = function(scene)
		part(scene, 0, 0, 0)
		local wall = part(scene, 10, 0, 0)
		local hit = workspace:Raycast(Vector3.zero, EAST)
		expect({ typeof(hit), hit.Instance, hit.Distance, hit.Normal }).toEqual({
			"RaycastResult",
			wall,
			9,
			-Vector3.xAxis,
		})
		expect(workspace:Raycast(Vector3.zero, Vector3.zero)).toBe(nil)
	end,

	["queries agree with arithmetic while parts come, move and go"] = function(scene)
		local random, parts = Random.new(1), {}
		for _ = 1, 1500 do
			local index = random:NextInteger(1, 40)
			local chosen = parts[index] or part(scene, 0, 50, 0)
			parts[index] = chosen
			chosen.Position = Vector3.new(random:NextNumber(5, 95), random:NextInteger(0, 4) * 3, 0)
			chosen.Parent = if random:NextNumber() < 0.7 then scene else nil
			local nearest, count = nil, 0
			for _, other in scene:GetChildren() do
				if other.Position.Y == 0 then
					nearest, count =
						if nearest and nearest.Position.X < other.Position.X then nearest else other, count + 1
				end
			end
			expect(firstHit()).toBe(nearest)
			expect(#workspace:GetPartBoundsInBox(CFrame.identity, Vector3.new(200, 1, 1))).toBe(count)
		end
	end,

	["a WorldModel is a world of its own"] = function(scene)
		local world = make("WorldModel", { Parent = scene })
		local inside = part(world, 5, 0, 0, { Anchored = false })
		task.wait()
		expect(firstHit()).toBe(nil)
		expect(world:Raycast(Vector3.zero, EAST).Instance).toBe(inside)
	end,

	["filters"] = function(scene)
		local ghost, wall = part(scene, 5, 0, 0, { CanCollide = false }), part(scene, 10, 0, 0, { CanQuery = false })
		local params = RaycastParams.new()
		params.RespectCanCollide = true
		expect(firstHit(params)).toBe(wall)
		params.BruteForceAllSlow = true
		expect(firstHit(params)).toBe(ghost)
		params.IncludeInstances = {}
		expect(firstHit(params)).toBe(nil)
	end,

	["a small shape lands exactly on a large floor"] = function(scene)
		part(scene, 0, -8, 0, { Size = Vector3.new(2048, 16, 2048) })
		local start, down = Vector3.new(301, 900, -77), Vector3.new(0, -1000, 0)
		for _, hit in
			{
				workspace:Spherecast(start, 1, down),
				workspace:Blockcast(CFrame.new(start), Vector3.one * 2, down),
				workspace:Shapecast(part(scene, start.X, start.Y, start.Z, { Shape = "Cylinder" }), down),
			}
		do
			near(hit.Distance, 899)
			near(hit.Normal, Vector3.yAxis)
			assert((hit.Position - start * Vector3.new(1, 0, 1)).Magnitude < 1.5, tostring(hit.Position))
		end
		near(workspace:Spherecast(start, 1, down).Position, Vector3.new(301, 0, -77))
		Support.raises("at most 1024", workspace.Spherecast, workspace, start, 1, DOWN)
		Support.raises("at most 512", workspace.Spherecast, workspace, start, 257, down)
	end,

	["adjacent parts do not overlap, and bounds are not shapes"] = function(scene)
		local zone, ball = part(scene, 0, 0, 0), part(scene, 1.8, 1.8, 0, { Shape = "Ball" })
		local beside, same = part(scene, -2, 0, 0), part(scene, 0, 0, 0, { CanCollide = false })
		expect(workspace:GetPartsInPart(zone)).toEqual({ same })
		expect(zone:GetTouchingParts()).toEqual({})
		expect(workspace:GetPartBoundsInBox(CFrame.identity, Vector3.one * 1.9)).toEqual({ zone, ball, same })
		local params = OverlapParams.new()
		params.Tolerance, params.MaxParts = 0.01, 1
		expect(workspace:GetPartsInPart(zone, params)).toEqual({ beside })
		expect(workspace:ArePartsTouchingOthers({ beside })).toBe(false)
	end,

	["the older queries"] = function(scene)
		local first, second, ray = part(scene, 5, 0, 0), part(scene, 10, 0, 0), Ray.new(Vector3.zero, EAST)
		expect({ workspace:FindPartOnRay(ray, first) }).toEqual({
			second,
			Vector3.xAxis * 9,
			-Vector3.xAxis,
			Enum.Material.Plastic,
		})
		expect({ workspace:FindPartOnRayWithIgnoreList(ray, { scene }) }).toEqual({
			nil,
			EAST,
			Vector3.zero,
			Enum.Material.Air,
		})
		local region = Region3.new(-Vector3.one, Vector3.one * 20)
		expect(workspace:FindPartsInRegion3WithWhiteList(region, { second })).toEqual({ second })
		expect(workspace:IsRegion3Empty(region, scene)).toBe(true)
	end,

	["collision groups"] = function(scene)
		local a, b = part(scene, 5, 0, 0, { CollisionGroup = "A" }), part(scene, 10, 0, 0)
		PhysicsService:RegisterCollisionGroup("A")
		PhysicsService:CollisionGroupSetCollidable("A", "Default", false)
		expect({ firstHit(), a:CanCollideWith(b), a.CollisionGroupId }).toEqual({ b, false, 1 })
		PhysicsService:RenameCollisionGroup("A", "B")
		expect({ firstHit(), a.CollisionGroup }).toEqual({ a, "A" })
		PhysicsService:UnregisterCollisionGroup("B")
		for index = 1, 31 do
			PhysicsService:RegisterCollisionGroup(`Group{index}`)
		end
		expect(PhysicsService:CollisionGroupsAreCollidable("Default", "Group1")).toBe(true)
		Support.raises("at most 32", PhysicsService.RegisterCollisionGroup, PhysicsService, "More")
		Support.raises("Default", PhysicsService.UnregisterCollisionGroup, PhysicsService, "Default")
	end,

	["a camera projects points, and casts rays back through them"] = function()
		local camera = workspace.CurrentCamera
		camera.CFrame, camera.FieldOfView = CFrame.new(0, 0, 10), 90
		local point, isOnScreen = camera:WorldToViewportPoint(Vector3.new(5, 5, 0))
		near(point, Vector3.new(1230, 270, 10))
		expect({ isOnScreen, select(2, camera:WorldToViewportPoint(Vector3.new(0, 0, 20))) }).toEqual({ true, false })
		point = camera:WorldToScreenPoint(Vector3.new(5, 5, 0))
		near(point.Y, 270 - game:GetService("GuiService"):GetGuiInset().Y)
		near(camera:ScreenPointToRay(point.X, point.Y).Direction, Vector3.new(5, 5, -10).Unit)
		near(
			make("Camera", { CFrame = CFrame.identity }):WorldToViewportPoint(-Vector3.zAxis),
			Vector3.new(0.5, 0.5, 1)
		)
		camera.FieldOfView = 500
		expect(camera.FieldOfView).toBe(120)
	end,
})
