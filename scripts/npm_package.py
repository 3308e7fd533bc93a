"""Reading files out of a package on npm."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path


def read_files(package: str, paths: list[str]) -> tuple[str, list[str]]:
    """The version that `package` came to, and the text of each of `paths` in it."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (archive,) = Path(folder).iterdir()
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        manifest, *texts = ((Path(folder) / "package" / path).read_text() for path in ["package.json", *paths])
    return json.loads(manifest)["version"], texts
