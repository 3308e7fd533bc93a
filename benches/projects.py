"""Generated Rojo projects. Each function gives the files of one, by path."""

import json
from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]

LIBRARY = 'local P = require("@perilune")\nlocal expect, network, world = P.expect, P.network, P.world\n'
JEST = (
    "local J = require(game.ReplicatedStorage.Dev.JestGlobals)\n"
    "local describe, it, expect, jest = J.describe, J.it, J.expect, J.jest\n"
)
TESTS_PER_FILE = 20
TEST_NAMES = [f"takes {number * 3}" for number in range(TESTS_PER_FILE)]


def write(folder: Path, files: Files) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def game(storage: dict[str, object] | None = None, **services: object) -> Files:
    tree = {"$className": "DataModel", "ReplicatedStorage": {"Shared": {"$path": "src"}} | (storage or {})} | services
    project = {"name": "bench", "globIgnorePaths": ["**/package.json", "**/tsconfig.json"], "tree": tree}
    return {"default.project.json": json.dumps(project), "src/.keep": ""}


def jest_game() -> Files:
    manifest = '[dev-dependencies]\nJestGlobals = "jsdotlua/jest-globals@3.10.0"\n'
    return game({"Dev": {"$path": "DevPackages"}}) | {"wally.toml": manifest}


def one_test(body: str) -> Files:
    return game() | {"src/Work.spec.luau": f"{LIBRARY}return {{ work = function()\n{body}\nend }}\n"}


def one_jest_test(body: str) -> Files:
    return jest_game() | {"src/Work.spec.luau": f'{JEST}it("works", function()\n{body}\nend)\n'}


def stock(size: int) -> str:
    return f"""local Stock = {{}}
Stock.__index = Stock

function Stock.new(count: number)
	return setmetatable({{ count = count, log = {{}} }}, Stock)
end

function Stock:take(wanted: number): number
	local taken = if wanted > self.count then self.count else wanted
	self.count -= taken
	table.insert(self.log, `took {{taken}}`)
	return taken * {size}
end

return Stock
"""


#: For each dialect: what a spec starts with, how it wraps a test and a comparison, and what it ends with.
DIALECTS = {
    "table": ("return {\n", '["{name}"] = function()\n{body}\nend,\n', "assert({} == {})", "}\n"),
    "testez": ("return function()\n", 'it("{name}", function()\n{body}\nend)\n', "expect({}).to.equal({})", "end\n"),
    "jest": (JEST, 'it("{name}", function()\n{body}\nend)\n', "expect({}).toBe({})", "return nil\n"),
    "lutest": ('local t = require("@lutest")\n', 't.test("{name}", function()\n{body}\nend)\n', "assert({} == {})", ""),
    "lute": (
        'local t = require("@std/test")\n',
        't.case("{name}", function(check)\n{body}\nend)\n',
        "check.eq({}, {})",
        "",
    ),
}


def logic(modules: int, dialect: str = "table", extra: Callable[[int], str] = lambda _: "") -> Files:
    """A module and a spec for each feature. `extra` ends the test of that number."""
    start, test, equal, end = DIALECTS[dialect]
    files = jest_game() if dialect == "jest" else game()
    for module in range(modules):
        size, path = module % 7 + 2, f"src/Group{module // 40}/Stock{module}"
        tests = []
        for number, name in enumerate(TEST_NAMES):
            count, wanted = (module * 31 + number * 17) % 90, number * 3
            taken = min(count, wanted)
            lines = [
                f"local stock = Stock.new({count})",
                equal.format(f"stock:take({wanted})", taken * size),
                equal.format("stock.log[1]", f'"took {taken}"'),
                extra(number),
            ]
            tests.append(test.format(name=name, body="\n".join(lines)))
        files[f"{path}.luau"] = f"-- Feature {module}.\n{stock(size)}"
        files[f"{path}.spec.luau"] = f"local Stock = require(script.Parent.Stock{module})\n{start}{''.join(tests)}{end}"
    return files


def scripted_game(scripts: int) -> Files:
    """Systems that each have a remote, a server Script and a LocalScript. One more Script counts the round trips."""
    files = game(
        ServerScriptService={"$path": "server"}, StarterPlayer={"StarterPlayerScripts": {"$path": "client"}}
    )
    files["server/Tally.server.luau"] = """task.wait(20)
local trips = 0
for _, player in game.Players:GetPlayers() do
	for _ in player:GetAttributes() do trips += 1 end
end
print(`{trips} round trips`)
"""
    for number in range(scripts):
        files[f"server/System{number}.server.luau"] = f"""local remote = Instance.new("RemoteEvent")
remote.Name, remote.Parent = "Remote{number}", game.ReplicatedStorage
remote.OnServerEvent:Connect(function(player) player:SetAttribute("Seen{number}", time()) end)
while task.wait(1) do remote:FireAllClients({number}) end
"""
        files[f"client/System{number}.client.luau"] = f"""local remote = game.ReplicatedStorage:WaitForChild("Remote{number}")
remote.OnClientEvent:Once(function() remote:FireServer() end)
"""
    return files


def map_script(parts: int) -> str:
    """Writes `map.rbxm`: anchored parts, a hundred to a model."""
    return f"""local roblox = require("@lune/roblox")
local map, model = roblox.Instance.new("Folder"), nil
for number = 0, {parts - 1} do
	if number % 100 == 0 then
		model = roblox.Instance.new("Model")
		model.Parent = map
	end
	local part = roblox.Instance.new("Part")
	part.Name, part.Anchored = `Tile{{number}}`, true
	part.CFrame = roblox.CFrame.new(number % 300 * 5, 0, number // 300 * 5)
	part.Parent = model
end
require("@lune/fs").writeFile("map.rbxm", roblox.serializeModel({{ map }}))
"""
