--!strict
--- What specs get from `require("@perilune")`, `ReplicatedStorage.Perilune` and `ReplicatedStorage.LuneTest`.

return table.freeze({
	expect = require("./expect"),
	network = require("./network"),
	world = require("./world"),
})
