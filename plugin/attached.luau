--!strict
--- The installed plugin. Studio runs it in each DataModel of each window: in the edit one it waits
--- for perilune, and in the server of perilune's own playtest it mounts the project.

local Edit = require("./edit")
local Link = require("./link")
local Order = require("./order")

local RunService = game:GetService("RunService")

local SECONDS_BETWEEN_DIALS = 0.5

local function listen(plugin: any, port: number, secret: string)
	local isLoaded, link: Link.Link? = true, nil
	plugin.Unloading:Connect(function()
		isLoaded = false
		if link then
			link.close()
		end
	end)
	while isLoaded do
		-- Dialling throws for as long as the user withholds permission.
		pcall(function()
			link = Link.dial(port, secret)
			if link then
				Edit.serve(link)
			end
		end)
		task.wait(SECONDS_BETWEEN_DIALS)
	end
end

local function decode(base64: string): any
	local bytes = game:GetService("EncodingService"):Base64Decode(buffer.fromstring(base64))
	return game:GetService("SerializationService"):DeserializeInstancesAsync(bytes)[1]
end

--- The runner that this mounts ends the playtest. If perilune hangs up first, nothing should run on.
local function host(order: any, secret: string): { string }
	local link = Link.dial(order.port, secret, order.id) or error("the playtest could not reach perilune", 0)
	local sent = link.receive() or error("the playtest was not sent the project", 0)
	local model = decode(sent.project)
	local mount = (require :: any)(model.ReplicatedStorage.PeriluneHarness.harness.mount)
	mount(model)
	-- Mounting has emptied the Workspace.
	for _, player in game:GetService("Players"):GetPlayers() do
		if player.Character then
			player:LoadCharacterAsync()
		end
	end
	decode(sent.runner).Parent = game:GetService("ReplicatedStorage")
	link.receive()
	return error("perilune hung up", 0)
end

return function(plugin: any, ports: { number }, secret: string)
	if RunService:IsEdit() then
		for _, port in ports do
			task.spawn(listen, plugin, port, secret)
		end
	elseif RunService:IsServer() then
		local order = Order.get()
		if order then
			Order.finish(order.id, function(): { string }
				return host(order, secret)
			end)
		end
	end
end
