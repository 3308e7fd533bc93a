--!strict
--- Coins kept in an attribute, with a reward that can be claimed every five minutes.

local REWARD = 25
local COOLDOWN = 5 * 60

local Wallet = {}

function Wallet.balance(owner: Instance): number
	return owner:GetAttribute("Coins") :: number? or 0
end

function Wallet.add(owner: Instance, amount: number)
	assert(amount > 0, "amount must be positive")
	owner:SetAttribute("Coins", Wallet.balance(owner) + amount)
end

function Wallet.claimReward(owner: Instance): boolean
	if owner:HasTag("Rewarded") then
		return false
	end
	owner:AddTag("Rewarded")
	task.delay(COOLDOWN, owner.RemoveTag, owner, "Rewarded")
	Wallet.add(owner, REWARD)
	return true
end

return Wallet
