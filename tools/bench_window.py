#!/usr/bin/env python3
"""Times the window: opening models, frames on 50,000 ops, steps on 5,000, and a long history.

usage: bench_window.py BIN_DIR MODEL_DIR
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_quantize import REPEATS, TOOLS, make_missing_models, wall_seconds

NETWORKS = ["mobilenet_v2", "resnet50", "nasnet_mobile", "encoder_48"]
GRAPH_SIZES = [1_000, 5_000, 50_000]


def generated_graph(folder: Path, size: int) -> Path:
    model = folder / f"graph_{size}.tflite"
    if not model.exists():
        unfinished = model.with_suffix(".part")
        subprocess.run([sys.executable, TOOLS / "make_graph.py", str(size), unfinished], check=True)
        unfinished.rename(model)
    return model


def time_opening(programs: Path, models: list[Path]) -> None:
    print("| model | start to screenshot and exit | `check` |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            commands: list[list[str | Path]] = [
                [programs / "quantlens", model, "--screenshot", Path(scratch) / "window.png"],
                [programs / "quantlens-cli", "check", model],
            ]
            window, check = (
                statistics.median(wall_seconds(command) for _ in range(REPEATS))
                for command in commands
            )
            print(f"| {model.stem} | {window:.2f} s | {check:.2f} s |", flush=True)


def main(programs: Path, folder: Path) -> None:
    make_missing_models(folder, NETWORKS)
    graphs = {size: generated_graph(folder, size) for size in GRAPH_SIZES}
    time_opening(programs, [*(folder / f"{name}.tflite" for name in NETWORKS), *graphs.values()])
    for what, model in [
        ("frames", graphs[50_000]),
        ("steps", graphs[5_000]),
        ("history", folder / "resnet50.tflite"),
    ]:
        print(f"\n{what} of {model.stem}:\n", flush=True)
        subprocess.run([programs.parent / "tests/bin/window_benchmark", what, model], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
