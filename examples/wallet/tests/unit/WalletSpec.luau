local ReplicatedStorage = game:GetService("ReplicatedStorage")
local expect = require(ReplicatedStorage.Perilune).expect
local Wallet = require(ReplicatedStorage.Shared.Wallet)

return {
	["adds coins"] = function()
		local owner = Instance.new("Folder")
		Wallet.add(owner, 10)
		expect(Wallet.balance(owner)).toBe(10)
	end,

	["rejects a negative amount"] = function()
		expect(function()
			Wallet.add(Instance.new("Folder"), -1)
		end).toThrow("must be positive")
	end,

	["pays the reward again after five minutes"] = function()
		local owner = Instance.new("Folder")
		expect(Wallet.claimReward(owner)).toBe(true)
		expect(Wallet.claimReward(owner)).toBe(false)
		task.wait(301)
		expect(Wallet.claimReward(owner)).toBe(true)
	end,
}
