#!/usr/bin/env python3
"""Times our whole `compare` process beside TensorFlow's debugger, without its start-up, on 100
samples, and measures our peak memory on 100 and on 1,000.

usage: bench_compare.py BIN_DIR MODEL_DIR [NAME ...]
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from bench_quantize import LARGE_MODELS, REPEATS, make_missing_models, peer_seconds, wall_seconds

# A child starts with its parent's peak, so a small process has to be the parent.
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_megabytes(command: list[str | Path]) -> float:
    probe: list[str | Path] = [sys.executable, "-c", PEAK_OF_CHILD, *command]
    return int(subprocess.run(probe, check=True, capture_output=True).stdout) / 1000


def measure(program: Path, model: Path, samples: Path, scratch: Path) -> str:
    int8, many = scratch / "int8.tflite", scratch / "many.npz"
    wall_seconds([program, "quantize", model, "--data", samples, "-o", int8])
    arrays: dict[str, Any] = {key: np.concatenate([a] * 10) for key, a in np.load(samples).items()}
    np.savez(many, **arrays)
    compare: list[str | Path] = [program, "compare", model, int8, "--json", "--data"]

    ours = statistics.median(wall_seconds([*compare, samples]) for _ in range(REPEATS))
    exhaustive = wall_seconds([*compare, samples, "--exhaustive"])
    theirs = peer_seconds(["debug", model, "--data", samples])
    small, large = (peak_megabytes([*compare, data]) for data in (samples, many))
    return (
        f"{ours:.2f} s | {theirs:.1f} s | {theirs / ours:.1f}x | {theirs / exhaustive:.1f}x"
        f" | {small:.0f} MB | {large:.0f} MB"
    )


def main(programs: Path, folder: Path, names: list[str]) -> None:
    make_missing_models(folder, names)
    print("| model | QuantLens | TensorFlow | speed-up | with `--exhaustive` | peak | on 1,000 |")
    print("|---|---|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            model, samples = folder / f"{name}.tflite", folder / f"{name}.calib.npz"
            row = measure(programs / "quantlens-cli", model, samples, Path(scratch))
        print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or LARGE_MODELS)
