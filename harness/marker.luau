--!strict
--- The mark that says that a universe is for tests. It is sent as text, ahead of any bundle, and so
--- requires nothing.

local STORE, KEY = "Perilune", "test-universe"

local function store(): any
	return game:GetService("DataStoreService"):GetDataStore(STORE)
end

--- Why no test may run here, if none may. A place that was never published reaches no live data.
local function refusal(isPublished: boolean?): string?
	if game.GameId == 0 and not isPublished then
		return nil
	end
	local isRead, value = pcall(function(): any
		return (store():GetAsync(KEY))
	end)
	if not isRead then
		return `its test marker could not be read ({value})`
	end
	-- A copy of another universe's data does not mark this one.
	return if value == tostring(game.GameId) then nil else "it has no test marker"
end

local function set()
	store():SetAsync(KEY, tostring(game.GameId))
end

return table.freeze({ refusal = refusal, set = set })
