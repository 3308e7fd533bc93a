local MarketplaceService = game:GetService("MarketplaceService")
local Players = game:GetService("Players")
local ReplicatedStorage = game:GetService("ReplicatedStorage")
local Bank = require(script.Parent.Bank)

local WELCOME_COINS = 50
local SWORD_PRICE = 30
local COINS_BY_PRODUCT = { [1001] = 100 }

local function apply(player, id, coins)
	local account = Bank.apply(player.UserId, id, coins)
	if account then
		player:SetAttribute("Coins", account.coins)
		player:SetAttribute("HasSword", account.applied.sword == true)
	end
	return account ~= nil
end

Players.PlayerAdded:Connect(function(player)
	if not apply(player, "welcome", WELCOME_COINS) then
		player:Kick("Your coins could not be loaded")
	end
end)

ReplicatedStorage.BuySword.OnServerEvent:Connect(function(player)
	apply(player, "sword", -SWORD_PRICE)
end)

MarketplaceService.ProcessReceipt = function(receipt)
	local player, coins = Players:GetPlayerByUserId(receipt.PlayerId), COINS_BY_PRODUCT[receipt.ProductId]
	-- Roblox forgets a receipt once it is granted, so the coins must be saved first.
	if player and coins and apply(player, receipt.PurchaseId, coins) then
		return Enum.ProductPurchaseDecision.PurchaseGranted
	end
	return Enum.ProductPurchaseDecision.NotProcessedYet
end
