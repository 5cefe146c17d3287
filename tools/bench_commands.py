#!/usr/bin/env python3
"""Times our commands, and measures their peak memory, beside TensorFlow in the same run.

Ours is the whole process. TensorFlow's time leaves out its start-up and the reading of samples.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from benchmark import (
    REPEATS,
    Command,
    Cost,
    cost_of,
    cost_of_peer,
    generated_models,
    mean_and_worst,
    megabytes,
    print_header,
    print_row,
    run_once,
    samples_of,
    seconds,
    times,
)

LARGE_MODELS = [
    *("mobilenet_v2", "mobilenet_v3", "efficientnet_b0", "resnet50", "encoder_6"),
    *("densenet121", "inception_v3", "unet", "lstm", "decoder_wide"),
]
SMALL_AND_LARGE = ["small_cnn", "mobilenet_v2"]
BESIDE_PEER = ["QuantLens", "TensorFlow", "speed-up", "our peak", "its peak", "share"]


class Subject:
    """A float model with its samples, and a folder for what is made of them."""

    def __init__(self, programs: Path, model: Path, sample_count: int | None, scratch: Path):
        self.programs, self.model, self.name = programs, model, model.stem
        self.scratch = scratch / self.name
        self.scratch.mkdir(exist_ok=True)
        self.samples = samples_of(model)
        if sample_count:
            self.samples = self.resampled(sample_count)

    def resampled(self, count: int) -> Path:
        arrays: dict[str, Any] = {
            key: np.resize(array, (count, *array.shape[1:]))
            for key, array in np.load(self.samples).items()
        }
        path = self.scratch / f"{count}.npz"
        np.savez(path, **arrays)
        return path

    def ours(self, arguments: Command) -> Command:
        return [self.programs / "quantlens-cli", *arguments]

    def quantizing(self, output: str = "out.tflite") -> Command:
        return ["quantize", self.model, "--data", self.samples, "-o", self.scratch / output]

    def int8(self) -> Path:
        if not (self.scratch / "int8.tflite").exists():
            run_once(self.ours(self.quantizing("int8.tflite")))
        return self.scratch / "int8.tflite"

    def comparing(self, samples: Path | None = None) -> Command:
        return ["compare", self.model, self.int8(), "--data", samples or self.samples, "--json"]


@dataclass(frozen=True)
class Race:
    ours: Cost
    theirs: Cost

    def speed_up(self) -> float:
        return self.theirs.seconds / self.ours.seconds

    def memory_share(self) -> float:
        return self.ours.peak_megabytes / self.theirs.peak_megabytes

    def cells(self) -> list[str]:
        """Those of BESIDE_PEER."""
        return [
            *(seconds(self.ours.seconds), seconds(self.theirs.seconds), times(self.speed_up())),
            *(megabytes(self.ours.peak_megabytes), megabytes(self.theirs.peak_megabytes)),
            times(self.memory_share()),
        ]


def print_summary(races: list[Race], *more: tuple[str, str]) -> None:
    speed_ups = mean_and_worst(race.speed_up() for race in races)
    shares = mean_and_worst((race.memory_share() for race in races), higher_is_better=False)
    for title, speed_up, *rest in zip(
        ("geometric mean", "worst"), speed_ups, shares, *more, strict=True
    ):
        print_row(f"**{title}**", "", "", speed_up, "", "", *rest)


def quantize(subjects: list[Subject]) -> None:
    print_header("Quantizing", "model", *BESIDE_PEER, "bare XNNPACK inference", "ours against it")
    races, distances = [], []
    for subject in subjects:
        job = subject.quantizing("int8.tflite")
        race = Race(cost_of(subject.ours(job)), cost_of_peer(subject.quantizing()))
        floor = cost_of_peer(["infer", subject.model, "--data", subject.samples]).seconds
        races.append(race)
        distances.append(race.ours.seconds / floor)
        print_row(subject.name, *race.cells(), seconds(floor), times(distances[-1]))
    print_summary(races, ("", ""), mean_and_worst(distances, higher_is_better=False))


def compare(subjects: list[Subject]) -> None:
    print_header("Comparing", "model", *BESIDE_PEER)
    races = []
    for subject in subjects:
        ours = cost_of(subject.ours(subject.comparing()))
        races.append(Race(ours, cost_of_peer(["debug", subject.model, "--data", subject.samples])))
        print_row(subject.name, *races[-1].cells())
    print_summary(races)


@dataclass(frozen=True)
class Task:
    title: str
    arguments: Command
    # tf_peer.py takes the same arguments.
    has_peer: bool = False
    repeats: int = REPEATS


def tasks_for(subject: Subject) -> Iterator[Task]:
    model, int8, scratch = subject.model, subject.int8(), subject.scratch
    saved_model = model.with_suffix(".saved_model")
    data: Command = ["--data", subject.samples]
    out: Command = ["-o", scratch / "out.tflite"]
    yield Task("`quantize`, int16x8", [*subject.quantizing(), "--mode", "int16x8"], True)
    # TensorFlow makes these of a SavedModel only.
    if saved_model.exists():
        yield Task("`convert` a SavedModel", ["convert", saved_model, *out], True)
        for mode in ("dynamic", "fp16"):
            job: Command = ["quantize", saved_model, *out, "--mode", mode]
            yield Task(f"`quantize` a SavedModel, {mode}", job, True)
    for kind, file in (("float", model), ("int8", int8)):
        yield Task(f"`run`, {kind}", ["run", file, *data, "-o", scratch / "out.npz"], True)
    yield Task("`quantize`, weight-only", ["quantize", model, *out, "--mode", "weight-only"])
    yield Task("`compare --exhaustive`", [*subject.comparing(), "--exhaustive"])
    yield Task("`compare`, 1,000 samples", subject.comparing(subject.resampled(1000)), repeats=1)
    yield Task("`info`", ["info", int8])
    yield Task("`check`", ["check", int8])
    yield Task("`why`", ["why", int8])
    yield Task("`convert` to .mlir", ["convert", int8, "-o", scratch / "out.mlir"])
    yield Task("`render`", ["render", int8, "-o", scratch / "out.svg"])
    yield Task("`sensitivity`", ["sensitivity", model, *data], repeats=1)
    yield Task("`tune`", ["tune", model, *data, *out], repeats=1)


def others(subjects: list[Subject]) -> None:
    print_header("Other commands", "model", "command", *BESIDE_PEER)
    for subject in subjects:
        for task in tasks_for(subject):
            # `check` ends with 1 if it finds an error.
            ours = cost_of(subject.ours(task.arguments), task.repeats, statuses=(0, 1))
            cells = [seconds(ours.seconds), "", "", megabytes(ours.peak_megabytes), "", ""]
            if task.has_peer:
                cells = Race(ours, cost_of_peer(task.arguments)).cells()
            print_row(subject.name, task.title, *cells)


def library(subjects: list[Subject]) -> None:
    print("\nThe library\n", flush=True)
    files = [file for subject in subjects for file in (subject.model, subject.samples)]
    benchmark = subjects[0].programs.parent / "tests/bin/library_benchmark"
    subprocess.run([benchmark, subjects[0].scratch / "out.tflite", *files], check=True)


def main() -> None:
    tables = {
        "quantize": (quantize, LARGE_MODELS),
        "compare": (compare, LARGE_MODELS),
        "others": (others, SMALL_AND_LARGE),
        "library": (library, SMALL_AND_LARGE),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of quantlens-cli")
    parser.add_argument("folder", type=Path, help="where the generated models are kept")
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--models", nargs="+", help="names of make_models.py, for every table")
    parser.add_argument("--samples", type=int, help="in place of the 100 that each model has")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for table, names in (tables[name] for name in args.tables):
            models = generated_models(args.folder, args.models or names)
            table([Subject(args.programs, model, args.samples, Path(scratch)) for model in models])


if __name__ == "__main__":
    main()
