-- After any run of server changes, each client's tree equals the part of the server's that it may see.

local Perilune = require("@perilune")
local expect, network = Perilune.expect, Perilune.network

local CLASSES = { "Folder", "IntValue", "ObjectValue", "Camera" }
local ROOTS = { workspace, game.ReplicatedStorage.Map, game.ServerStorage, game.ServerScriptService, game.Players }

local function maySee(player, instance)
	if not instance or not instance:IsDescendantOf(game) then
		return false
	end
	while instance ~= game do
		local isHidden = instance:IsA("Camera")
			or instance:IsA("PlayerScripts")
			or instance:IsA("PlayerGui") and instance.Parent ~= player
		if isHidden or instance.Parent == game.ServerStorage or instance.Parent == game.ServerScriptService then
			return false
		end
		instance = instance.Parent
	end
	return true
end

--- A client is asked for all that it has but its own camera and scripts, so anything extra shows.
local function picture(player, instance, isClient)
	local value = if instance:IsA("ValueBase") then instance.Value else nil
	if typeof(value) == "Instance" and not maySee(player, value) then
		value = nil
	end
	local children = {}
	for _, child in instance:GetChildren() do
		if
			if isClient
				then child ~= workspace.CurrentCamera and not child:IsA("PlayerScripts")
				else maySee(player, child)
		then
			table.insert(children, picture(player, child, isClient))
		end
	end
	local tagged = table.find(game.CollectionService:GetTagged("Hot"), instance) ~= nil
	return { instance, instance.Name, value or false, instance:GetAttributes(), tagged, children }
end

local function pick(list)
	return list[math.random(#list)]
end

return {
	["clients converge"] = function()
		local clients, pool, homes = {}, game.ServerStorage:GetDescendants(), table.move(ROOTS, 1, 4, 1, {})
		for _, instance in game.ReplicatedStorage.Map:GetDescendants() do
			table.insert(pool, instance)
		end
		local function home()
			return if math.random() < 0.5 then pick(homes) else pick(pool)
		end
		local changes = {
			function()
				table.insert(pool, Instance.new(pick(CLASSES), home()))
			end,
			function(it)
				pcall(function()
					it.Parent = home()
				end)
			end,
			function(it)
				pcall(function()
					it.Parent = home()
				end)
			end,
			function(it)
				it.Name = `n{math.random(9)}`
			end,
			function(it)
				it:SetAttribute(pick({ "a", "b" }), if math.random() < 0.7 then math.random(3) else nil)
			end,
			function(it)
				if it:HasTag("Hot") then
					it:RemoveTag("Hot")
				else
					it:AddTag("Hot")
				end
			end,
			function(it)
				if it:IsA("ValueBase") then
					it.Value = if it:IsA("IntValue") then math.random(5) else pick(pool)
				end
			end,
			function(it)
				local draw = math.random(8)
				if draw == 1 then
					it:Destroy()
				elseif draw == 2 then
					it.Parent = nil
				elseif draw == 3 and #pool < 200 then
					table.insert(pool, it:Clone())
				elseif draw == 4 then
					task.wait()
				end
			end,
		}
		network.conditions({ jitter = 0.1 })
		for round = 1, 12 do
			for _ = 1, 50 do
				pick(changes)(pick(pool))
			end
			if round % 4 == 0 then
				table.remove(clients, 1).leave()
			end
			if round % 2 == 1 then
				table.insert(clients, network.join())
				table.insert(homes, clients[#clients].player.PlayerGui)
			end
			task.wait(0.2)
			for _, client in clients do
				for _, root in ROOTS do
					expect(client.run(picture, client.player, root, true)).toEqual(picture(client.player, root, false))
				end
			end
		end
	end,
}
