#!/usr/bin/env python3
"""Measures how each command's time and peak memory grow with ten times the ops, weights or samples,
and what a model of 3 GB takes. TensorFlow runs what is made of that one.

usage: bench_scaling.py BIN_DIR MODEL_DIR [ops] [weights] [samples] [huge] [huge-table]

All but the last part run by default. That one repeats `huge` on a single embedding table.
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from benchmark import (
    TOOLS,
    Command,
    Cost,
    cost_of,
    generated_graph,
    megabytes,
    print_header,
    print_row,
    run_once,
    seconds,
    times,
)

SHAPES = ["blocks", "chain", "fan", "ports", "signatures", "calls"]
EXAMPLES = TOOLS.parent / "resources/samples"
FEW_SAMPLES = ["--random", "8"]
# `check` ends with 1 if it finds an error.
STATUSES = (0, 1)

RUN_IN_TENSORFLOW = """
import sys
import numpy as np, tensorflow as tf
kernels = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
def output(path):
    runner = tf.lite.Interpreter(model_path=path, experimental_op_resolver_type=kernels)
    runner.allocate_tensors()
    port = runner.get_input_details()[0]
    if port["dtype"] == np.int32:
        rows = max(t["shape"][0] for t in runner.get_tensor_details() if len(t["shape"]) == 2)
        value = np.linspace(0, rows - 1, port["shape"][0])
    else:
        value = np.random.default_rng(0).normal(size=port["shape"])
    runner.set_tensor(port["index"], value.astype(port["dtype"]))
    runner.invoke()
    return runner.get_tensor(runner.get_output_details()[0]["index"]).astype(float)
want = output(sys.argv[1])
for path in sys.argv[2:]:
    noise = np.sum((output(path) - want) ** 2)
    print(10 * np.log10(np.sum(want**2) / noise) if noise else np.inf)
"""


@dataclass(frozen=True)
class Bench:
    programs: Path
    models: Path
    scratch: Path

    def commands(self, model: Path, samples: Command) -> dict[str, Command]:
        """In an order in which `quantize` has written what the later ones read."""
        int8 = self.scratch / "int8.tflite"
        arguments: dict[str, Command] = {
            "info": [model],
            "convert": [model, "-o", self.scratch / "copy.tflite"],
            "run": [model, *samples, "-o", self.scratch / "outputs.npz"],
            "quantize": [model, *samples, "-o", int8],
            "check": [int8],
            "compare": [model, int8, *samples],
            "why": [int8],
            "render": [model, "-o", self.scratch / "graph.svg"],
            "sensitivity": [model, *samples],
        }
        program = self.programs / "quantlens-cli"
        return {name: [program, name, *rest] for name, rest in arguments.items()}


def costs_of(commands: dict[str, Command], repeats: int = 1) -> dict[str, Cost]:
    return {name: cost_of(command, repeats, STATUSES) for name, command in commands.items()}


def print_growth(
    title: str, sizes: Sequence[str], small: dict[str, Cost], large: dict[str, Cost]
) -> None:
    print_header(title, "command", *sizes, "time", "memory")
    for name in small:
        both = (small[name], large[name])
        print_row(
            f"`{name}`",
            *(f"{seconds(cost.seconds)}, {megabytes(cost.peak_megabytes)}" for cost in both),
            times(large[name].seconds / small[name].seconds),
            times(large[name].peak_megabytes / small[name].peak_megabytes),
        )


def ops(bench: Bench) -> None:
    for shape in SHAPES:
        small, large = (
            bench.commands(generated_graph(bench.models, size, shape), FEW_SAMPLES)
            for size in (5_000, 50_000)
        )
        if shape == SHAPES[0]:
            first = costs_of(small), costs_of(large)
            print_growth("Ten times the ops", ["5,000", "50,000"], *first)
            names = [name for name in small if name != "sensitivity"]
            print_header("Their time on other shapes", "shape", *(f"`{name}`" for name in names))
            continue
        before, after = (costs_of({name: each[name] for name in names}) for each in (small, large))
        print_row(shape, *(times(after[name].seconds / before[name].seconds) for name in names))


def weights(bench: Bench) -> None:
    small, large = (
        costs_of(bench.commands(generated_graph(bench.models, size, "layers"), FEW_SAMPLES))
        for size in (30, 300)
    )
    print_growth("Ten times the weights", ["30 MB", "300 MB"], small, large)


def samples(bench: Bench) -> None:
    model, data = EXAMPLES / "digits_detector.tflite", bench.scratch / "samples.npy"
    given = next(values for name, values in np.load(EXAMPLES / "digits.npz").items() if name != "y")
    costs = []
    for count in (2_000, 20_000):
        np.save(data, np.resize(given, (count, *given.shape[1:])))
        commands = bench.commands(model, ["--data", data])
        commands["check"] = [*commands["check"], "--data", data, "--reference", model]
        commands["why"] = [*commands["why"][:2], model, "--data", data]
        costs.append(costs_of({name: c for name, c in commands.items() if data in c}))
    print_growth("Ten times the samples", ["2,000", "20,000"], *costs)


def huge(bench: Bench, shape: str) -> None:
    model = generated_graph(bench.models if shape == "layers" else bench.scratch, 3_000, shape)
    size, cli = model.stat().st_size / 1e6, bench.programs / "quantlens-cli"
    # The least SQNR of the output in dB, and the arguments.
    exports: dict[str, tuple[float, Command]] = {
        "convert": (np.inf, ["convert"]),
        "weight-only": (25, ["quantize", "--mode", "weight-only"]),
        "dynamic": (20, ["quantize", "--mode", "dynamic"]),
        "fp16": (45, ["quantize", "--mode", "fp16"]),
    }
    files = {name: bench.scratch / f"{name}.tflite" for name in exports}
    costs = {
        name: cost_of([cli, *arguments, model, "-o", files[name]], 1)
        for name, (_, arguments) in exports.items()
    }
    costs["check"] = cost_of([cli, "check", model], 1)
    picture = bench.scratch / "window.png"
    window: Command = [bench.programs / "quantlens", model, "--screenshot", picture]
    costs["open in the window"] = cost_of(["env", "QT_QPA_PLATFORM=offscreen", *window], 1)
    _, printed = run_once([sys.executable, "-c", RUN_IN_TENSORFLOW, model, *files.values()])
    sqnr = dict(zip(files, map(float, printed.split()), strict=True))

    columns = ("job", "time", "peak memory", "of its size", "written", "SQNR in TensorFlow")
    print_header(f"A model of {megabytes(size)} ({shape})", *columns)
    for name, cost in costs.items():
        written = megabytes(files[name].stat().st_size / 1e6) if name in files else ""
        result = "" if name not in sqnr else f"{sqnr[name]:.1f} dB".replace("inf dB", "exact")
        peak = cost.peak_megabytes
        print_row(name, seconds(cost.seconds), megabytes(peak), times(peak / size), written, result)
    if wrong := [name for name, (least, _) in exports.items() if not sqnr[name] >= least]:
        sys.exit(f"TensorFlow gets wrong results from: {', '.join(wrong)}")


PARTS: dict[str, Callable[[Bench], None]] = {
    "ops": ops,
    "weights": weights,
    "samples": samples,
    "huge": partial(huge, shape="layers"),
    "huge-table": partial(huge, shape="table"),
}

if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(PARTS):
        sys.exit(__doc__)
    models = Path(sys.argv[2])
    models.mkdir(parents=True, exist_ok=True)
    for part in sys.argv[3:] or list(PARTS)[:-1]:
        # Beside the models, as the usual temporary folder may lie in memory.
        with tempfile.TemporaryDirectory(dir=models) as scratch:
            PARTS[part](Bench(Path(sys.argv[1]), models, Path(scratch)))
