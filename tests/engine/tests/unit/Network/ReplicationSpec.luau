-- Each name begins with the page of Roblox's documentation that its rule comes from.

local ReplicatedStorage = game:GetService("ReplicatedStorage")
local ServerStorage = game:GetService("ServerStorage")
local Perilune = require("@perilune")
local Support = require("../Support")

local expect, network = Perilune.expect, Perilune.network
local make, raises, record = Support.make, Support.raises, Support.record

local function has(client, instance)
	return client.run(function()
		return table.find(game:GetDescendants(), instance) ~= nil
	end)
end

return {
	["projects/client-server: changes arrive a frame later and fire their signals"] = function()
		local folder, log = make("Folder", { Parent = ReplicatedStorage }), {}
		local value = make("IntValue", { Parent = folder })
		network.client(function()
			local function logs(text)
				return function()
					table.insert(log, text)
				end
			end
			folder.ChildAdded:Connect(logs("child"))
			value.Changed:Connect(logs("property"))
			value.AttributeChanged:Connect(logs("attribute"))
			game:GetService("CollectionService"):GetInstanceAddedSignal("Hot"):Connect(logs("tag"))
			value.Destroying:Connect(logs("destroyed"))
		end)
		make("Part", { Parent = folder })
		value.Value = 3
		value:SetAttribute("Level", 2)
		value:AddTag("Hot")
		value:Destroy()
		expect(log).toEqual({})
		network.flush(1)
		expect(log).toEqual({ "child", "property", "attribute", "tag", "destroyed" })
	end,
	["projects/data-model: server containers never arrive"] = function()
		local early, secret = network.join(), make("Folder", { Parent = ServerStorage })
		make("Folder", { Parent = game:GetService("ServerScriptService") })
		for _, client in { early, network.join() } do
			client.run(function()
				expect(ServerStorage:GetChildren()).toEqual({})
				expect(game:GetService("ServerScriptService"):GetChildren()).toEqual({})
				raises("does not exist on this side", tostring, secret)
			end)
		end
		secret.Parent = workspace
		expect(has(early, secret)).toBe(true)
		secret.Parent = ServerStorage
		expect(has(early, secret)).toBe(false)
	end,
	["projects/data-model: a late client gets all that is in sight, wherever it was made"] = function()
		local shown, hidden = make("Folder", { Parent = ServerStorage }), make("Folder", { Parent = workspace })
		local deep = make("IntValue", { Value = 7, Parent = make("Folder", { Parent = shown }) })
		local buried = make("IntValue", { Parent = hidden })
		shown.Parent, hidden.Parent = ReplicatedStorage, ServerStorage
		local late = network.join()
		expect({ has(late, deep), has(late, buried) }).toEqual({ true, false })
		late.run(function()
			expect(deep.Value).toBe(7)
		end)
		late.leave()
	end,

	["projects/data-model: a client's changes stay local until the server overwrites them"] = function()
		local value, other = make("IntValue", { Parent = ReplicatedStorage }), network.join()
		local function read()
			return value.Value
		end
		network.client(function()
			value.Value = 5
			make("Folder", { Parent = value })
		end)
		network.flush()
		expect({ read(), other.run(read), network.client(read), #value:GetChildren() }).toEqual({ 0, 0, 5, 0 })
		value.Value = 9
		expect(network.client(read)).toBe(9)
	end,
	["projects/data-model: ReplicatedFirst is sent only once"] = function()
		local early = network.join()
		local late = make("Folder", { Parent = game:GetService("ReplicatedFirst") })
		expect({ has(early, late), has(network.join(), late) }).toEqual({ false, true })
	end,
	["classes/PlayerGui: only its owner gets it"] = function()
		local owner, early = network.join(), network.join()
		local gui = make("ScreenGui", { Parent = owner.player.PlayerGui })
		expect({ has(owner, gui), has(early, gui), has(network.join(), gui) }).toEqual({ true, false, false })
		expect(has(early, owner.player.PlayerGui)).toBe(false)
	end,
	["classes/PlayerScripts: the server does not have it"] = function()
		local function find(player)
			return player:FindFirstChild("PlayerScripts") ~= nil
		end
		expect({ find(network.player()), network.client(find, network.player()) }).toEqual({ false, true })
	end,
	["classes/Camera and classes/BasePart: cameras and local transparency are not replicated"] = function()
		local client, camera = network.join(), make("Camera", { Parent = ReplicatedStorage })
		local part = make("Part", { LocalTransparencyModifier = 1, Parent = ReplicatedStorage })
		expect(has(client, camera)).toBe(false)
		expect(client.run(function()
			return part.LocalTransparencyModifier
		end)).toBe(0)
	end,
	["scripting/attributes: a reference is nil until its target has replicated"] = function()
		local pointer, target = make("ObjectValue", { Parent = ReplicatedStorage }), make("Folder")
		local seen = network.client(function()
			return (record(pointer.Changed))
		end)
		pointer.Value = target
		expect(network.client(function()
			return pointer.Value
		end)).toBeNil()
		target.Parent = ReplicatedStorage
		network.flush()
		expect(seen).toEqual({ target })
	end,
	["physics/network-ownership: a client moves its own character, and no other"] = function()
		local mover, other = network.join(), network.join()
		local own, theirs = mover.player.Character.HumanoidRootPart, other.player.Character.HumanoidRootPart
		local goal, start = Vector3.new(40, 3, 0), theirs.Position
		mover.run(function()
			own.CFrame, theirs.CFrame = CFrame.new(goal), CFrame.new(goal)
			own.Transparency = 0.5
		end)
		network.flush()
		expect({ own.Position, theirs.Position, own.Transparency }).toEqual({ goal, start, 1 })
		expect(other.run(function()
			return own.Position
		end)).toBe(goal)
	end,
	["physics/network-ownership: pivots replicate, and the server's move beats one that crosses it"] = function()
		local client = network.join()
		local character = client.player.Character
		local function head()
			return character.Head.Position
		end
		client.run(character.PivotTo, character, CFrame.new(10, 3, 0))
		network.flush()
		expect({ head(), client.run(head) }).toEqual(table.create(2, Vector3.new(10, 4.5, 0)))
		client.run(character.PivotTo, character, CFrame.new(20, 3, 0))
		character:PivotTo(CFrame.new(30, 3, 0))
		network.flush()
		expect({ head(), client.run(head) }).toEqual(table.create(2, Vector3.new(30, 4.5, 0)))
	end,
	["scripting/services: a service is one instance, whichever side asks first"] = function()
		local teams = network.client(game.GetService, game, "Teams")
		local team = make("Team", { AutoAssignable = false, Parent = game:GetService("Teams") })
		expect(network.client(teams.GetTeams, teams)).toEqual({ team })
	end,
}
