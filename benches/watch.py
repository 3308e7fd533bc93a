#!/usr/bin/env python3
"""Measures, on a copy of a project, what coverage costs, how soon watch mode shows a save's result, and its memory.

    python3 benches/watch.py target/release/perilune PROJECT

Exits 1 if coverage takes more than twice a plain run, if the median save takes more than 100 ms, or if
memory grows by more than a tenth and 5 MB over the reruns.
"""

import argparse
import itertools
import json
import os
import queue
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MAX_COVERAGE_RATIO = 2.0
MAX_SAVE_MS = 100.0
MAX_GROWTH_SHARE, MAX_GROWTH_MB = 0.1, 5.0
PATIENCE_SECONDS = 120
LAST_LINE = re.compile(r"(PASS|FAILED|INCOMPLETE)  (\d+) passed, (\d+) failed")
# No real engine may take part.
TEST = ["test", "--backend", "sim", "--no-color", "--formatters", "default"]


@dataclass
class Save:
    file: str
    tests: int
    milliseconds: float


def time_run(binary: Path, project: Path, flags: list[str]) -> float:
    started = time.perf_counter()
    run = subprocess.run([binary, *TEST, *flags], cwd=project, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - started
    if not LAST_LINE.search(run.stdout):
        sys.exit(f"the run gave no result:\n{run.stdout}{run.stderr}")
    return elapsed * 1000


def time_coverage(binary: Path, project: Path, runs: int) -> tuple[float, float]:
    """The median milliseconds without and with it. They take turns, so that a busy machine slows both."""
    kinds = [["--no-coverage"], ["--coverage"]]
    rounds = [[time_run(binary, project, flags) for flags in kinds] for _ in range(runs + 1)][1:]
    return statistics.median(pair[0] for pair in rounds), statistics.median(pair[1] for pair in rounds)


def tested_files(binary: Path, project: Path) -> list[str]:
    """The Luau files that some spec loads."""
    time_run(binary, project, ["--coverage", "--coverage-reporters", "json-summary", "--coverage-directory", "coverage"])
    summary = json.loads((project / "coverage/coverage-summary.json").read_text(encoding="utf-8"))
    loaded = [file for file, totals in summary.items() if totals["statements"]["covered"] > 0]
    inside = [file for file in loaded if (project / file).resolve().is_relative_to(project)]
    return [file for file in inside if file.endswith((".luau", ".lua"))]


def stamped_lines(stream: IO[str]) -> Iterator[tuple[float, str]]:
    """Each line, with when it arrived."""
    lines: queue.Queue[tuple[float, str] | None] = queue.Queue()

    def read() -> None:
        for line in stream:
            lines.put((time.perf_counter(), line))
        lines.put(None)

    threading.Thread(target=read, daemon=True).start()
    try:
        while entry := lines.get(timeout=PATIENCE_SECONDS):
            yield entry
    except queue.Empty:
        sys.exit("watch mode stopped answering")


def await_round(lines: Iterator[tuple[float, str]]) -> tuple[float, int]:
    """When the round's last line arrived, and how many tests it counts."""
    result, printed = None, ""
    for arrived, line in lines:
        if found := LAST_LINE.match(line):
            result = (arrived, int(found[2]) + int(found[3]))
        elif line.startswith("watching"):
            break
        printed += line
    return result or sys.exit(f"a round gave no result:\n{printed}")


@contextmanager
def watching(binary: Path, project: Path) -> Iterator[tuple[int, Callable[[str], Save]]]:
    """The process's id, and a function that saves a file with new text and waits for the result."""
    command = [str(binary), *TEST, "--watch", "--no-coverage"]
    with subprocess.Popen(
        command, cwd=project, encoding="utf-8", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as watcher:
        assert watcher.stdout
        lines, turns = stamped_lines(watcher.stdout), itertools.count()
        originals: dict[str, bytes] = {}

        def save(name: str) -> Save:
            """As editors do, by renaming. The time runs from the rename to the report's last line."""
            file, draft, turn = project / name, (project / name).with_name(".saving"), next(turns)
            original = originals.setdefault(name, file.read_bytes())
            # A new name and string, which no cache or table of names has seen. A directive must stay first.
            head = re.findall(rb"\A(?:\s*--!.*\n)*", original)[0]
            draft.write_bytes(head + f"_G.save{turn} = 'text {turn}';".encode() + original[len(head) :])
            saved = time.perf_counter()
            os.replace(draft, file)
            shown, tests = await_round(lines)
            return Save(name, tests, (shown - saved) * 1000)

        try:
            await_round(lines)
            yield watcher.pid, save
        finally:
            watcher.kill()


def time_saves(binary: Path, project: Path, files: list[str], count: int) -> list[Save]:
    saves = []
    with watching(binary, project) as (_, save):
        for turn in range(count):
            time.sleep(0.1)
            saves.append(save(files[turn * len(files) // count]))
    return saves


def weigh_reruns(binary: Path, project: Path, files: list[str], count: int) -> tuple[float, float]:
    """The median resident megabytes over the second tenth of the reruns, when all is warm, and over the last."""
    samples = []
    with watching(binary, project) as (process, save):
        for turn in range(count):
            save(files[turn % len(files)])
            samples.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) / 1024)
    tenth = count // 10
    return statistics.median(samples[tenth : 2 * tenth]), statistics.median(samples[-tenth:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--runs", type=int, default=11, help="how many runs of each kind")
    parser.add_argument("--saves", type=int, default=21, help="how many saves, spread over the tested files")
    parser.add_argument("--reruns", type=int, default=1000, help="how many saves memory is followed over")
    options = parser.parse_args()
    if min(options.runs, options.saves) < 1 or options.reruns < 10:
        parser.error("--runs and --saves must be above zero, and --reruns at least 10")
    binary = options.binary.resolve()

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = str(Path(scratch, "cache"))
        project = Path(scratch).resolve() / "project"
        shutil.copytree(options.project, project, symlinks=True, ignore=shutil.ignore_patterns(".git", ".perilune"))
        plain, covered = time_coverage(binary, project, options.runs)
        files = tested_files(binary, project) or sys.exit("no spec loads a Luau file of the project")
        saves = time_saves(binary, project, files, options.saves)
        early, late = weigh_reruns(binary, project, files, options.reruns)

    ratio, typical = covered / plain, statistics.median(save.milliseconds for save in saves)
    slowest = max(saves, key=lambda save: save.milliseconds)
    print(f"plain run     {plain:7.1f} ms  median of {options.runs}")
    print(f"with coverage {covered:7.1f} ms  {ratio:.2f} times a plain run (limit {MAX_COVERAGE_RATIO:g})")
    print(f"save          {typical:7.1f} ms  median of {len(saves)} (limit {MAX_SAVE_MS:g})")
    print(f"slowest save  {slowest.milliseconds:7.1f} ms  {slowest.file}, {slowest.tests} tests")
    ceiling = early + max(early * MAX_GROWTH_SHARE, MAX_GROWTH_MB)
    print(f"memory        {late:7.1f} MB  after {options.reruns} reruns, from {early:.1f} (limit {ceiling:.1f})")
    return int(ratio > MAX_COVERAGE_RATIO or typical > MAX_SAVE_MS or late > ceiling)


if __name__ == "__main__":
    sys.exit(main())
