#!/usr/bin/env python3
"""Times an empty script, and the main calls of each library, under perilune and under Lune.

    benches/scripts.py target/release/perilune "$(command -v lune)"
"""

import argparse
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STARTS = 40
ROUNDS = 3

PRELUDE = """
local DateTime, fs, luau = require("@lune/datetime"), require("@lune/fs"), require("@lune/luau")
local net, process, regex = require("@lune/net"), require("@lune/process"), require("@lune/regex")
local serde, stdio, task = require("@lune/serde"), require("@lune/stdio"), require("@lune/task")
local rows = {}
for id = 1, 500 do
    rows[id] = { id = id, name = `item {id * 7919}`, tags = { "a", "b" }, weight = id / 7 }
end
local data = { rows = rows }
local text = serde.encode("json", data)
local function nothing() end
"""

# Calls go in growing batches, so that reading the clock costs next to nothing.
HARNESS = """
local function call() CALL end
call()
local calls, batch, started = 0, 1, os.clock()
repeat
    for _ = 1, batch do call() end
    calls += batch
    batch = math.ceil(calls / 4)
until os.clock() - started > 0.25
stdio.ewrite(tostring((os.clock() - started) / calls))
process.exit(0)
"""

FILES = 'fs.writeDir("in") for n = 1, 50 do fs.writeFile(`in/{n}`, text) end'
PATTERN = r'local pattern = regex.new([["name":"(\w+) (\d+)"]])'
ECHO = """net.serve(PORT, {
    handleRequest = function() return "ok" end,
    handleWebSocket = function(socket) while true do socket:send(socket:next()) end end,
})
local address = "127.0.0.1:PORT"
"""

# Each name's setup, and its call.
CASES: dict[str, tuple[str, str]] = {
    "fs.readFile": (FILES, 'fs.readFile("in/1")'),
    "fs.writeFile": ("", 'fs.writeFile("out", text)'),
    "fs.readDir": (FILES, 'fs.readDir("in")'),
    "fs.metadata": (FILES, 'fs.metadata("in/1")'),
    "fs.copy": (FILES, 'fs.copy("in", "copy", true)'),
    "process.exec": ("", 'process.exec("true")'),
    "process.create": ('local cat = process.create("cat")', 'cat.stdin:write("x") cat.stdout:read()'),
    "net.request": (ECHO, "net.request(`http://{address}`)"),
    "net.socket": (ECHO + "local socket = net.socket(`ws://{address}`)", 'socket:send("x") socket:next()'),
    "net.urlEncode": ("", "net.urlEncode(text)"),
    **{f"serde.encode {it}": ("", f'serde.encode("{it}", data)') for it in ("json", "toml", "yaml")},
    **{
        f"serde.decode {it}": (f'local encoded = serde.encode("{it}", data)', f'serde.decode("{it}", encoded)')
        for it in ("json", "toml", "yaml")
    },
    **{f"serde.compress {it}": ("", f'serde.compress("{it}", text)') for it in ("brotli", "gzip", "lz4", "zstd")},
    **{
        f"serde.decompress {it}": (f'local packed = serde.compress("{it}", text)', f'serde.decompress("{it}", packed)')
        for it in ("brotli", "gzip", "lz4", "zstd")
    },
    **{f"serde.hash {it}": ("", f'serde.hash("{it}", text)') for it in ("md5", "sha256", "sha3-256", "blake3")},
    "serde.hmac": ("", 'serde.hmac("sha256", "message", "secret")'),
    "regex.new": ("", r'regex.new([[(\w+)@(\d+)]])'),
    "regex.captures": (PATTERN, "pattern:captures(text):get(2)"),
    "regex.replaceAll": (PATTERN, 'pattern:replaceAll(text, "$2")'),
    "datetime.now": ("", "DateTime.now()"),
    "datetime.format": ("local now = DateTime.now()", "now:formatUniversalTime()"),
    "datetime.fromRfc3339": ("", 'DateTime.fromRfc3339("2030-01-02T03:04:05Z")'),
    "luau.load": ('local source = string.rep("do local a = { math.pi } end ", 100)', "luau.load(source)"),
    "stdio.format": ("", "stdio.format(data)"),
    "stdio.write": ("", 'stdio.write("line")'),
    "print": ("", 'print("line", 1)'),
    "task.spawn": ("", "task.spawn(nothing)"),
    "task.defer": ("", "task.defer(task.spawn, coroutine.running()) coroutine.yield()"),
    "task.wait": ("", "task.wait()"),
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def time_call(binary: Path, script: Path, source: str) -> float:
    script.write_text(source.replace("PORT", str(free_port())))
    done = subprocess.run(
        [binary, "run", script],
        cwd=script.parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(f"{binary} failed:\n{done.stderr}")
    return float(done.stderr)


def time_start(binary: Path, script: Path) -> float:
    started = time.perf_counter()
    subprocess.run([binary, "run", script], check=True)
    return time.perf_counter() - started


def report(name: str, rounds: list[list[float]]) -> None:
    ours, theirs = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"| {name} | {ours * 1e6:,.2f} | {theirs * 1e6:,.2f} | {theirs / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("perilune", type=Path)
    parser.add_argument("lune", type=Path)
    parser.add_argument("filter", nargs="?", default="", help="time only the calls whose name holds this")
    args = parser.parse_args()
    if not any(args.filter in name for name in CASES):
        parser.error(f"no call's name holds {args.filter}")
    binaries = [args.perilune.resolve(), args.lune.resolve()]

    print("| Call | perilune, µs | Lune, µs | Times as fast |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        script = Path(folder, "case.luau")
        script.write_text("")
        report("An empty script", [[time_start(binary, script) for binary in binaries] for _ in range(STARTS)])
        for name, (setup, call) in CASES.items():
            if args.filter in name:
                source = PRELUDE + setup + HARNESS.replace("CALL", call)
                report(f"`{name}`", [[time_call(it, script, source) for it in binaries] for _ in range(ROUNDS)])


if __name__ == "__main__":
    main()
