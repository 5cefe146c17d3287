#!/usr/bin/env python3
"""Times the window: opening, frames, steps, a long history, stalls, Cancel and edits.

usage: bench_window.py BIN_DIR MODEL_DIR
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark import (
    cost_of,
    generated_graph,
    generated_models,
    print_header,
    print_row,
    samples_of,
    seconds,
)

NETWORKS = ["mobilenet_v2", "resnet50", "nasnet_mobile", "encoder_48"]
GRAPH_SIZES = [1_000, 5_000, 50_000]


def time_opening(programs: Path, models: list[Path]) -> None:
    print_header("Opening", "model", "start to screenshot and exit", "`check`")
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            picture = Path(scratch) / "window.png"
            window = cost_of([programs / "quantlens", model, "--screenshot", picture])
            check = cost_of([programs / "quantlens-cli", "check", model], statuses=(0, 1))
            print_row(model.stem, seconds(window.seconds), seconds(check.seconds))


def main(programs: Path, folder: Path) -> None:
    networks = dict(zip(NETWORKS, generated_models(folder, NETWORKS), strict=True))
    graphs = {size: generated_graph(folder, size) for size in GRAPH_SIZES}
    time_opening(programs, [*networks.values(), *graphs.values()])
    mobilenet, resnet = networks["mobilenet_v2"], networks["resnet50"]
    runs: list[tuple[str, list[Path]]] = [
        ("frames", [graphs[50_000]]),
        ("steps", [graphs[5_000]]),
        ("history", [resnet]),
        ("edits", [mobilenet, samples_of(mobilenet)]),
        ("stalls", [graphs[50_000]]),
        ("stalls", [resnet]),
    ]
    for what, files in runs:
        print(f"\n{what} of {files[0].stem}:\n", flush=True)
        subprocess.run([programs.parent / "tests/bin/window_benchmark", what, *files], check=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
