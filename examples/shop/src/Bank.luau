-- Every change is saved at once, together with its id, so that making it again does nothing.

local store = game:GetService("DataStoreService"):GetDataStore("Accounts")

local ATTEMPTS = 3

local Bank = {}

-- Adds coins, or takes them if there are enough. Returns the account, or nil if the store could not be reached.
function Bank.apply(userId, id, coins)
	for attempt = 1, ATTEMPTS do
		local ok, updated = pcall(store.UpdateAsync, store, userId, function(saved)
			local account = saved or { coins = 0, applied = {} }
			if not account.applied[id] and account.coins + coins >= 0 then
				account.applied[id] = true
				account.coins += coins
			end
			return account
		end)
		if ok then
			return updated
		end
		task.wait(attempt)
	end
	return nil
end

return Bank
