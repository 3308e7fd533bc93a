-- Jest Roblox Snapshot v1, http://roblox.github.io/jest-roblox-internal/snapshot-testing
local exports = {}
exports[ [=[prints a receipt 1]=] ] = [=[

Table {
  "count": 3,
  "item": "potion",
  "total": 75,
}
]=]

return exports
