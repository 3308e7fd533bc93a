-- Each name begins with the page of Roblox's documentation that its rule comes from.

local Players = game:GetService("Players")
local Perilune = require("@perilune")
local Support = require("../Support")

local expect, network = Perilune.expect, Perilune.network
local make, record = Support.make, Support.record

return {
	["classes/Players: both sides see players come and go"] = function()
		local watcher = network.join()
		local function watch()
			return { record(Players.PlayerAdded), (record(Players.PlayerRemoving)) }
		end
		local onServer, onClient, guest = watch(), watcher.run(watch), network.join()
		local character = guest.player.Character
		guest.player:Kick()
		network.flush()
		expect(onServer).toEqual({ { guest.player }, { guest.player } })
		expect(onClient).toEqual(onServer)
		expect(character.Parent).toBeNil()
	end,
	["classes/Humanoid: a character dies on both sides, and respawns"] = function()
		local client = network.join()
		local player, first = client.player, client.player.Character
		local died, added = client.run(record, first.Humanoid.Died), client.run(record, player.CharacterAdded)
		first.Humanoid:TakeDamage(500)
		task.wait(Players.RespawnTime - 0.1)
		expect({ #died, first.Humanoid:GetState(), player.Character }).toEqual({ 1, Enum.HumanoidStateType.Dead, first })
		task.wait(0.3)
		expect(added).toEqual({ player.Character })
		expect({ player.Character.Humanoid.Health, player.Character.Parent, first.Parent }).toEqual({ 100, workspace })
	end,
	["classes/Humanoid: a client's own death, and a lost neck, kill on the server"] = function()
		local client, other = network.join(), network.join().player.Character
		client.run(Support.assign, client.player.Character.Humanoid, "Health", 0)
		other.Head.Neck:Destroy()
		network.flush()
		expect({ client.player.Character.Humanoid.Health, other.Humanoid.Health }).toEqual({ 0, 0 })
	end,
	["classes/Humanoid: health stays within its limits, and Dead can be disabled"] = function()
		local humanoid = network.join().player.Character.Humanoid
		local died = record(humanoid.Died)
		humanoid.MaxHealth = 40
		expect(humanoid.Health).toBe(40)
		humanoid:SetStateEnabled(Enum.HumanoidStateType.Dead, false)
		humanoid.Health = -5
		task.wait()
		expect({ humanoid.Health, #died }).toEqual({ 0, 0 })
	end,
	["classes/SpawnLocation: a character stands on its spawn, behind a ForceField"] = function()
		local spawn = make("SpawnLocation", {
			Anchored = true,
			Size = Vector3.new(6, 2, 6),
			Position = Vector3.new(50, 9, 0),
			Duration = 2,
			Parent = workspace,
		})
		local character = network.join().player.Character
		spawn:Destroy()
		expect(character.HumanoidRootPart.Position).toBe(Vector3.new(50, 13, 0))
		character.Humanoid:TakeDamage(10)
		task.wait(2.1)
		character.Humanoid:TakeDamage(10)
		expect(character.Humanoid.Health).toBe(90)
	end,
	["classes/Backpack and classes/LayerCollector: the Starter containers are copied at each spawn"] = function()
		make("Tool", { Name = "Spade", Parent = game.StarterPack })
		make("ScreenGui", { Name = "Fresh", Parent = game.StarterGui })
		make("ScreenGui", { Name = "Kept", ResetOnSpawn = false, Parent = game.StarterGui })
		local client = network.join()
		local player, gui = client.player, client.player.PlayerGui
		local spade, fresh, kept = player.Backpack.Spade, gui.Fresh, gui.Kept
		client.run(make, "ScreenGui", { Name = "Local", Parent = gui })
		player:LoadCharacter()
		expect({ player.Backpack.Spade == spade, gui.Fresh == fresh, gui.Kept == kept }).toEqual({ false, false, true })
		expect(client.run(gui.GetChildren, gui)).toEqual(gui:GetChildren())
	end,
	["classes/Tool: a client equips and activates a tool, and the server sees it"] = function()
		local client = network.join()
		local character = client.player.Character
		local tool = make("Tool", { RequiresHandle = false, Parent = client.player.Backpack })
		local equipped, activated, unequipped = record(tool.Equipped), record(tool.Activated), record(tool.Unequipped)
		client.run(function()
			tool:Activate()
			character.Humanoid:EquipTool(tool)
			tool:Activate()
		end)
		network.flush()
		expect(tool.Parent).toBe(character)
		character.Humanoid:UnequipTools()
		network.flush()
		expect({ #equipped, #activated, #unequipped, tool.Parent }).toEqual({ 1, 1, 1, client.player.Backpack })
	end,
	["classes/Team: players join the smallest team, and can change it"] = function()
		local red = make("Team", { TeamColor = BrickColor.new("Bright red"), Parent = game:GetService("Teams") })
		local blue = make("Team", { TeamColor = BrickColor.new("Bright blue"), Parent = game.Teams })
		local first, second = network.join().player, network.join().player
		expect({ first.Team, second.Team, first.Neutral }).toEqual({ red, blue, false })
		local left = record(red.PlayerRemoved)
		first.TeamColor = blue.TeamColor
		network.flush()
		expect(left).toEqual({ first })
		expect(network.client(blue.GetPlayers, blue)).toEqual({ first, second })
	end,
	["classes/Team: PlayerRemoved fires for a player who becomes neutral, and its handler may change instances"] = function()
		local team = make("Team", { TeamColor = BrickColor.new("Bright green"), Parent = game:GetService("Teams") })
		local player = network.join().player
		player.Team = team
		team.PlayerRemoved:Connect(function(removed)
			removed:SetAttribute("LastTeam", team.Name)
		end)
		player.Neutral = true
		network.flush()
		expect(player:GetAttribute("LastTeam")).toBe("Team")
		team:Destroy()
	end,
}
