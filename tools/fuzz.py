"""Runs fuzz targets, one on each core. Each has a folder of inputs, which it adds to.

An input that shows a fault is saved beside that folder, with the log, and makes the exit status 1.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

# Work is cancelled after 5 s, and the sanitizers slow down what lies between two checks for that.
FLAGS = ["-timeout=60", "-rss_limit_mb=4096", "-malloc_limit_mb=1000000", "-print_final_stats=1"]


def runs_clean(fuzzer: Path, folder: Path, seconds: int, target: str) -> bool:
    log = folder / f"{target}.log"
    command: list[str | Path] = [fuzzer, f"--target={target}", *FLAGS, folder / target]
    command += [f"-max_total_time={seconds}", f"-artifact_prefix={folder / target}-"]
    with log.open("w") as stream:
        is_clean = subprocess.run(command, stdout=stream, stderr=stream).returncode == 0
    done = re.search(r"Done (\d+) runs in (\d+)", log.read_text(errors="replace"))
    if is_clean and done:
        print(f"{target}: clean after {int(done[1]):,} inputs in {done[2]} s", flush=True)
    else:
        print(f"{target}: FAILED, see {log}", flush=True)
    return is_clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fuzzer", type=Path)
    parser.add_argument("folder", type=Path, help="it holds a folder for each target")
    parser.add_argument("seconds", type=int, nargs="?", default=600)
    parser.add_argument("targets", nargs="*")
    given = parser.parse_args()
    targets = given.targets or sorted(path.name for path in given.folder.iterdir() if path.is_dir())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(partial(runs_clean, given.fuzzer, given.folder, given.seconds), targets)
        return 0 if all(list(results)) else 1


if __name__ == "__main__":
    sys.exit(main())
