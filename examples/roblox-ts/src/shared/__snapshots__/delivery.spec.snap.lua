-- Jest Roblox Snapshot v1, http://roblox.github.io/jest-roblox-internal/snapshot-testing
local exports = {}
exports[ [=[holds what was delivered 1]=] ] = [=[

Table {
  "capacity": 2,
  "items": Table {
    "sword",
  },
}
]=]

return exports
