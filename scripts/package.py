#!/usr/bin/env python3
"""Makes what a release publishes: this system's archive, or the npm package of all the archives in the folder."""

import argparse
import json
import platform
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from notices import notices

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
STEM = f"perilune-{MANIFEST['version']}"
NOTICES = "THIRD-PARTY-NOTICES.txt"
# Rokit and mise choose an archive by these words in its name.
SYSTEMS = {"Linux": "linux", "Darwin": "macos", "Windows": "windows"}
PROCESSORS = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
# The C++ library and mimalloc both define `operator new`. Either one ends in mimalloc's `malloc`.
STATIC = ["-C", "target-feature=+crt-static", "-C", "link-arg=-Wl,--allow-multiple-definition"]


def build(profile: str, system: str) -> Path:
    command = ["cargo", "rustc", "--locked", "--profile", profile, "--bin", "perilune"]
    command += ["--message-format", "json-render-diagnostics", "--", *(STATIC if system == "linux" else [])]
    messages = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return Path(next(filter(None, (json.loads(message).get("executable") for message in messages))))


def archive(folder: Path, profile: str) -> None:
    system, processor = SYSTEMS[platform.system()], PROCESSORS[platform.machine().lower()]
    binary = build(profile, system)
    with ZipFile(folder / f"{STEM}-{system}-{processor}.zip", "w", ZIP_DEFLATED) as zipped:
        for file in [binary, ROOT / "LICENSE"]:
            zipped.write(file, file.name)
        zipped.writestr(NOTICES, notices(ROOT))


def npm(folder: Path) -> None:
    archives = sorted(folder.glob(f"{STEM}-*.zip"))
    if not archives:
        raise SystemExit(f"{folder} has no archive of {STEM}")
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch)
        for path in archives:
            with ZipFile(path) as zipped:
                zipped.extractall(package, ["LICENSE", NOTICES])
                name = next(name for name in zipped.namelist() if name.startswith("perilune"))
                Path(zipped.extract(name, package / "bin" / path.stem.removeprefix(f"{STEM}-"))).chmod(0o755)
        for file in [ROOT / "npm/perilune.js", ROOT / "README.md"]:
            shutil.copy(file, package)
        described = {key: MANIFEST[key] for key in ["name", "version", "description", "license", "keywords"]}
        # Yarn would otherwise keep the package zipped, where no binary can be run.
        (package / "package.json").write_text(json.dumps(described | {"bin": "perilune.js", "preferUnplugged": True}, indent=2))
        subprocess.run([shutil.which("npm") or "npm", "pack", "--silent", "--pack-destination", folder], cwd=package, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["archive", "npm"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if arguments.kind == "archive":
        archive(folder, arguments.profile)
    else:
        npm(folder)


if __name__ == "__main__":
    main()
