"""Comparisons that have a goal: against Rojo and Lune, with a map, and with a second worker."""

import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import projects
from measure import Command, medians, passed

HERE = Path(__file__).resolve().parent
Row = tuple[str, bool]


def against_rival(binary: str, script: str, folder: Path, tests: int) -> list[Command]:
    rival = Command(["lune", "run", str(HERE / "rival" / script)], folder, {f"^{tests} passed$": 1})
    return [Command([binary, "test"], folder, passed(tests)), rival]


def jest(binary: str, folder: Path, runs: int) -> Row:
    """Both run the same specs, which import Jest Roblox from npm."""
    files = projects.logic(100, "jest")
    del files["wally.toml"]
    packages = {scope: {"$path": f"node_modules/{scope}"} for scope in ["@rbxts", "@rbxts-js"]}
    files |= projects.game({"node_modules": {"$className": "Folder"} | packages})
    files = {path: text.replace("Dev.JestGlobals", 'node_modules["@rbxts-js"].JestGlobals') for path, text in files.items()}
    projects.write(folder, files | {"src/jest.config.luau": 'return { testMatch = { "**/*.spec" } }\n'})
    for name in ["package.json", "package-lock.json"]:
        shutil.copy(HERE.parent / "tests/real-jest" / name, folder)
    subprocess.run(["npm", "ci", "--silent", "--ignore-scripts", "--no-audit"], cwd=folder, check=True)
    ours, theirs = medians(against_rival(binary, "jest.luau", folder, 2000), runs)
    ratio = theirs.seconds / ours.seconds
    return f"100 Jest files of 20 tests | {ours} | Jest Roblox on Lune: {theirs} | {ratio:.1f}x faster | 30x", ratio >= 30


def memory(binary: str, folder: Path, runs: int) -> Row:
    projects.write(folder, projects.logic(3000))
    ours, theirs = medians(against_rival(binary, "tables.luau", folder, 60_000), runs)
    ratio = ours.megabytes / theirs.megabytes
    return f"60,000 tests | {ours} | Rojo and Lune: {theirs} | {ratio:.2f}x the memory | under 1x", ratio < 1


def shared_map(binary: str, folder: Path, runs: int) -> Row:
    # It looks only at the map's end, since touching every part would add to the time.
    with_map = projects.one_test("""local models = workspace.Map:GetChildren()
assert(#models == 1000 and #models[1000]:GetChildren() == 100 and models[1000].Tile99999.Anchored)""")
    with_map |= projects.game(Workspace={"Map": {"$path": "../map.rbxm"}})
    Command([binary, "run", "map.luau"], projects.write(folder, {"map.luau": projects.map_script(100_000)}), {}).run()
    specs = projects.logic(1000)
    cases = [("both", specs | with_map, 20_001), ("map", with_map, 1), ("specs", specs, 20_000)]
    commands = [Command([binary, "test"], projects.write(folder / name, files), passed(tests)) for name, files, tests in cases]
    both, map_alone, specs_alone = medians(commands, runs)
    ratio = both.seconds / (map_alone.seconds + specs_alone.seconds)
    against = f"the map alone: {map_alone}; the specs alone: {specs_alone}"
    return f"1,000 files over 100,000 parts | {both} | {against} | {ratio:.2f}x their sum | 1.5x at most", ratio <= 1.5


def workers(binary: str, folder: Path, runs: int) -> Row:
    heavy = "local seen = {} for step = 1, 40000 do seen[`key{step % 500}`] = CFrame.new(step, 0, 0) end"
    projects.write(folder, projects.logic(40, extra=lambda number: heavy if number % 4 == 0 else ""))
    two, one = medians([Command([binary, "test", "--workers", count], folder, passed(800)) for count in "21"], runs)
    ratio = one.seconds / two.seconds
    return f"40 heavy files on two workers | {two} | one worker: {one} | {ratio:.2f}x faster | 1.7x", ratio >= 1.7


def crowd(binary: str, folder: Path, runs: int) -> Row:
    shutil.copytree(HERE / "clients", folder)
    (cost,) = medians([Command([binary, "test", "--verbose"], folder, passed(1) | {" 180000 received$": 1})], runs)
    return f"50 clients firing every frame for 60 s | {cost} | | | under 3 s", cost.seconds < 3


TARGETS = {"jest": jest, "memory": memory, "map": shared_map, "workers": workers, "crowd": crowd}


def rows(binary: str, scratch: Path, runs: int, is_wanted: Callable[[str], bool]) -> Iterator[Row]:
    return (target(binary, scratch / name, runs) for name, target in TARGETS.items() if is_wanted(name))
