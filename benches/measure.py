"""Timing a command in a folder, and checking that it did its work."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

#: Regular expressions, in which `^` and `$` match at each line, and exactly how often the output must match each.
Proof = dict[str, int]


def passed(tests: int) -> Proof:
    return {rf"^PASS  {tests} passed, 0 failed \(": 1}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Command:
    words: list[str]
    folder: Path
    proof: Proof
    #: Whether it starts with what the previous run left in the caches and in `out`.
    is_warm: bool = False
    exit_code: int = 0
    #: An untimed command that shows what this one wrote. The proof covers its output too.
    afterwards: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def cache(self) -> Path:
        return self.folder.with_suffix(".cache")

    def execute(self, words: list[str]) -> tuple[float, int, str]:
        """The seconds, the exit code and the output."""
        # Nothing here may find a real Studio or a real key.
        environment = {name: value for name, value in os.environ.items() if not re.search("OPEN_CLOUD|^PERILUNE_|^CI$", name)}
        environment |= {"XDG_CACHE_HOME": str(self.cache), "PERILUNE_STUDIO_PATH": "false"} | self.variables
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            code = subprocess.call(words, cwd=self.folder, env=environment, stdout=output, stderr=output)
            seconds = time.perf_counter() - started
            output.seek(0)
            return seconds, code, output.read().decode(errors="replace")

    def run(self, *launcher: str) -> float:
        """The seconds that it took. Exits unless it did its work."""
        for state in [] if self.is_warm else [self.cache, self.folder / ".perilune", self.folder / "out"]:
            shutil.rmtree(state, ignore_errors=True)
        seconds, code, text = self.execute([*launcher, *self.words])
        text += self.execute(self.afterwards)[2] if self.afterwards else ""
        faults = [] if code == self.exit_code else [f"exited with {code}, not {self.exit_code}"]
        for pattern, expected in self.proof.items():
            if (found := len(re.findall(pattern, text, re.MULTILINE))) != expected:
                faults.append(f"printed /{pattern}/ {found} times, not {expected}")
        if faults:
            sys.exit(f"{text[-2000:]}\n{' '.join(self.words)} in {self.folder} {'; '.join(faults)}")
        return seconds

    def weigh(self) -> float:
        """The peak megabytes of its largest process. On Linux, a child of Python would report Python's peak as its own."""
        gnu_time = shutil.which("gtime") or shutil.which("time") or sys.exit("measuring memory needs GNU time on PATH")
        with tempfile.NamedTemporaryFile() as kilobytes:
            self.run(gnu_time, "--quiet", "--format=%M", f"--output={kilobytes.name}")
            return int(kilobytes.read()) / 1024


def medians(commands: list[Command], runs: int) -> list[Cost]:
    """The commands take turns, so that a busy moment slows each of them. Memory comes from one more, untimed run."""
    for command in commands:
        if command.is_warm:
            command.execute(command.words)
    rounds = [[command.run() for command in commands] for _ in range(runs)]
    times = zip(*rounds, strict=True)
    return [Cost(statistics.median(seconds), command.weigh()) for command, seconds in zip(commands, times, strict=True)]
