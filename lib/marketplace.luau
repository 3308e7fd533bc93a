--!strict
--- `world.marketplace`: a test plays the buyer and Roblox's shop. A buyer is a client, or its `Player`.

local Host = require("../runtime/host")
local Simulator = require("../runtime/simulator")

--- With the keys that `GetProductInfoAsync` returns, such as `Name` and `PriceInRobux`.
export type Info = { [string]: any }
export type Prompt = { kind: Simulator.ItemKind, id: number }

local function checkId(id: any): number
	if type(id) ~= "number" or id % 1 ~= 0 then
		error(`world.marketplace: an id must be a whole number, got {tostring(id)}`, 0)
	end
	return id
end

local function playerOf(buyer: any): any
	local player = if type(buyer) == "table" then buyer.player else buyer
	if typeof(player) ~= "Instance" then
		error(`world.marketplace: a buyer is a client or a Player, got {typeof(buyer)}`, 0)
	end
	return player
end

local function describer(kind: Simulator.ItemKind): (id: number, info: Info) -> ()
	return function(id: number, info: Info)
		if type(info) ~= "table" then
			error(`world.marketplace: the info of a {kind} must be a table, got {typeof(info)}`, 0)
		end
		Host.simulator().describeItem(kind, checkId(id), info)
	end
end

local marketplace = {
	describeProduct = describer("product"),
	describePass = describer("pass"),
	describeAsset = describer("asset"),
}

--- What the game is asking the buyer to buy, if anything.
function marketplace.prompt(buyer: any): Prompt?
	local kind, id = Host.simulator().openPrompt(playerOf(buyer))
	if kind == nil then
		return nil
	end
	return { kind = kind, id = id }
end

--- Buys what the open prompt offers. Returns a product's `PurchaseId`.
function marketplace.accept(buyer: any): string?
	return Host.simulator().answerPrompt(playerOf(buyer), true)
end

function marketplace.cancel(buyer: any)
	Host.simulator().answerPrompt(playerOf(buyer), false)
end

--- Opens a prompt for the product and accepts it. Returns the `PurchaseId`.
function marketplace.buyProduct(buyer: any, id: number): string?
	return Host.simulator().answerPrompt(playerOf(buyer), true, "product", checkId(id))
end

--- Opens a prompt for the pass and accepts it.
function marketplace.buyPass(buyer: any, id: number)
	Host.simulator().answerPrompt(playerOf(buyer), true, "pass", checkId(id))
end

--- As if the user had bought the pass outside the game. No event fires.
function marketplace.givePass(userId: number, id: number)
	Host.simulator().givePass(checkId(userId), checkId(id))
end

--- The `PurchaseId`s of the user's receipts that will come again, oldest first.
function marketplace.unresolved(userId: number): { string }
	return Host.simulator().unresolvedReceipts(checkId(userId))
end

--- The next `PurchaseGranted` is not recorded, so its receipt will come again.
function marketplace.loseNextGrant()
	Host.simulator().loseNextGrant()
end

return table.freeze(marketplace)
