"""Runs each oracle test file in a process of its own, one on each core."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FOLDER = Path(__file__).parent


def passes(path):
    start = time.monotonic()
    command = [sys.executable, "-m", "unittest", path.stem]
    done = subprocess.run(command, cwd=FOLDER, capture_output=True, text=True, errors="replace")
    verdict = "passed" if done.returncode == 0 else f"FAILED\n{done.stderr}"
    print(f"{done.stdout}{path.name} ({time.monotonic() - start:.0f} s): {verdict}", flush=True)
    return done.returncode == 0


with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    results = list(pool.map(passes, sorted(FOLDER.glob("test_*.py"))))
print(f"oracle: {results.count(True)} passed, {results.count(False)} failed")
sys.exit(0 if results and all(results) else 1)
