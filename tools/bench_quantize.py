#!/usr/bin/env python3
"""Times our whole `quantize` process beside TensorFlow's, without its start-up, on 100 samples.

usage: bench_quantize.py BIN_DIR MODEL_DIR [NAME ...]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TOOLS = Path(__file__).parent
LARGE_MODELS = ["mobilenet_v2", "mobilenet_v3", "efficientnet_b0", "resnet50", "encoder_6"]
REPEATS = 3


def make_missing_models(folder: Path, names: list[str]) -> None:
    # The samples are written last, so they tell that a model is whole.
    missing = [name for name in names if not (folder / f"{name}.calib.npz").exists()]
    if missing:
        script = TOOLS / "make_models.py"
        subprocess.run([sys.executable, script, folder, *missing], check=True, capture_output=True)


def wall_seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def peer_seconds(arguments: list[str | Path]) -> float:
    command = [sys.executable, TOOLS / "tf_peer.py", *arguments]
    report = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1]
    return float(json.loads(report)["seconds"])


def main(programs: Path, folder: Path, names: list[str]) -> None:
    make_missing_models(folder, names)
    print("| model | QuantLens | TensorFlow | speed-up | bare XNNPACK inference |")
    print("|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            inputs: list[str | Path] = [
                folder / f"{name}.tflite",
                "--data",
                folder / f"{name}.calib.npz",
            ]
            job = ["quantize", *inputs, "-o", Path(scratch) / "int8.tflite"]
            ours = statistics.median(
                wall_seconds([programs / "quantlens-cli", *job]) for _ in range(REPEATS)
            )
            theirs, floor = peer_seconds(job), peer_seconds(["infer", *inputs])
        print(f"| {name} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.1f}x | {floor:.2f} s |")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or LARGE_MODELS)
