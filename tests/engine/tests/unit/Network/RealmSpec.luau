-- What each server and client has of its own.

local Players = game:GetService("Players")
local Perilune = require("@perilune")
local Support = require("../Support")

local expect, network = Perilune.expect, Perilune.network
local raises = Support.raises
local RunService = game:GetService("RunService")

return {
	["a client keeps its answers across yields and in handlers"] = function()
		local client, seen = network.join({ name = "Ada", userId = 77 }), {}
		local function look()
			table.insert(seen, { RunService:IsClient(), RunService:IsServer(), Players.LocalPlayer })
		end
		client.run(function()
			RunService.RenderStepped:Once(look)
			task.delay(0.05, look)
			task.wait(0.1)
			coroutine.wrap(look)()
		end)
		look()
		local asClient = { true, false, client.player }
		expect(seen).toEqual({ asClient, asClient, asClient, { false, true } })
		expect(Players:GetPlayerByUserId(77).Name).toBe("Ada")
	end,
	["modules, _G and the camera belong to one realm"] = function()
		local function own()
			return { require(script.Parent.Parent.Support), _G, shared, workspace.CurrentCamera }
		end
		local server, first, second = own(), network.join().run(own), network.join().run(own)
		for index = 1, 4 do
			expect(first[index]).never.toBe(server[index])
			expect(first[index]).never.toBe(second[index])
		end
	end,
	["run passes arguments, results and errors as they are"] = function()
		local token = {}
		expect(table.pack(network.client(function(...)
			task.wait()
			return ...
		end, token, nil))).toEqual(table.pack(token, nil))
		expect(select(2, pcall(network.client, error, token))).toBe(token)
		expect(network.client(network.server, function()
			return RunService:IsServer()
		end)).toBe(true)
	end,
	["a client that leaves stops running"] = function()
		local client, frames = network.join(), 0
		client.run(function()
			RunService.Heartbeat:Connect(function()
				frames += 1
			end)
		end)
		network.flush()
		task.delay(0.5, client.leave)
		raises("left the game", client.run, task.wait, 5)
		local before = frames
		network.flush()
		expect(before).toBeGreaterThan(0)
		expect(frames).toBe(before)
		raises("has left the game", client.run, print)
	end,
	["classes/RunService: render steps run by priority until unbound"] = function()
		expect(network.client(function()
			local order = {}
			for _, priority in { 200, 100 } do
				RunService:BindToRenderStep("step", priority, function()
					table.insert(order, priority)
				end)
			end
			task.wait()
			RunService:UnbindFromRenderStep("step")
			task.wait()
			return order
		end)).toEqual({ 100, 200 })
	end,
	["bad arguments are refused"] = function()
		raises('no option "userid"', network.join, { userid = 1 })
		raises("already in this server", network.join, { userId = network.player().UserId })
		raises("loss must be a number from 0 to 1", network.conditions, { loss = 5 })
		raises("whole number of frames", network.flush, -1)
		raises("with a dot", network.client, network)
		raises("expected a RemoteEvent", network.spy, workspace)
	end,
}
