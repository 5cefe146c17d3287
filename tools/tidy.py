#!/usr/bin/env python3
"""Runs clang-tidy on each compiled file that has not passed before with the same inputs.

usage: tidy.py BUILD_DIR CACHE_DIR [SOURCE...]
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = "clang-tidy-22"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def project_inputs(build: Path) -> dict[Path, list[Path]]:
    """For each source, the files of the checkout and the build that the compiler read for it."""
    inputs = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n"):
        paths = [Path(os.path.normpath(build / line.strip())) for line in record.splitlines()[1:]]
        if paths:
            inputs[paths[0]] = [
                p for p in paths if p.is_relative_to(ROOT) or p.is_relative_to(build)
            ]
    return inputs


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def main(build: Path, cache: Path, only: set[Path]) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    inputs = project_inputs(build)
    setup = output_of(TIDY, "--version") + digest_of(ROOT / ".clang-tidy")

    def passes(entry: dict[str, str]) -> bool:
        source = Path(entry["file"])
        facts = [setup, entry["command"].replace(str(ROOT), ""), *map(digest_of, inputs[source])]
        passed = cache / hashlib.sha256("\n".join(facts).encode()).hexdigest()
        if not passed.exists():
            done = subprocess.run([TIDY, "-p", build, "--quiet", source], capture_output=True)
            if done.returncode != 0:
                print((done.stdout or done.stderr).decode(), flush=True)
                return False
            passed.touch()
        return True

    entries = json.loads((build / "compile_commands.json").read_text())
    ours = [entry for entry in entries if not Path(entry["file"]).is_relative_to(build)]
    ours = [entry for entry in ours if not only or Path(entry["file"]) in only]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(passes, ours)).count(False)
    print(f"clang-tidy: {len(ours)} files, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sources = {Path(name).resolve() for name in sys.argv[3:]}
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sources))
