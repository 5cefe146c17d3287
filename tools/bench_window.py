#!/usr/bin/env python3
"""Times the window: opening models, frames on 50,000 ops, steps on 5,000, and a long history.

usage: bench_window.py BIN_DIR MODEL_DIR
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark import cost_of, generated_graph, generated_models, print_header, print_row, seconds

NETWORKS = ["mobilenet_v2", "resnet50", "nasnet_mobile", "encoder_48"]
GRAPH_SIZES = [1_000, 5_000, 50_000]


def time_opening(programs: Path, models: list[Path]) -> None:
    print_header("Opening", "model", "start to screenshot and exit", "`check`")
    with tempfile.TemporaryDirectory() as scratch:
        for model in models:
            commands: list[list[str | Path]] = [
                [programs / "quantlens", model, "--screenshot", Path(scratch) / "window.png"],
                [programs / "quantlens-cli", "check", model],
            ]
            print_row(model.stem, *(seconds(cost_of(command).seconds) for command in commands))


def main(programs: Path, folder: Path) -> None:
    graphs = {size: generated_graph(folder, size) for size in GRAPH_SIZES}
    time_opening(programs, [*generated_models(folder, NETWORKS), *graphs.values()])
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
