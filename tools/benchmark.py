"""What the benchmarks share: the cost of a process, TensorFlow's cost, models and tables."""

import json
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).parent
REPEATS = 3

Command = Sequence[str | Path]

# A child starts with its parent's peak memory, so a small process has to be the parent.
PROBE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print()
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_megabytes: float


def run_once(command: Command, statuses: Sequence[int] = (0,)) -> tuple[Cost, str]:
    """The cost of a process and what it printed. Any other exit status ends the benchmark."""
    probe: Command = [sys.executable, "-S", "-c", PROBE, *command]
    done = subprocess.run(probe, capture_output=True, text=True, errors="replace")
    if done.returncode not in statuses:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    return Cost(*map(float, figures.split())), output


def cost_of(command: Command, repeats: int = REPEATS, statuses: Sequence[int] = (0,)) -> Cost:
    """The run of median time."""
    runs = [run_once(command, statuses)[0] for _ in range(repeats)]
    return sorted(runs, key=lambda run: run.seconds)[(repeats - 1) // 2]


def cost_of_peer(arguments: Command) -> Cost:
    """One run of tf_peer.py. Its times leave out start-up and the reading of samples."""
    whole, output = run_once([sys.executable, TOOLS / "tf_peer.py", *arguments])
    report = json.loads(output.splitlines()[-1])
    return Cost(report["seconds"], whole.peak_megabytes)


def generated_models(folder: Path, names: Sequence[str]) -> list[Path]:
    """Models of make_models.py, made on first use."""
    models = [folder / f"{name}.tflite" for name in names]
    # The samples are written last, so they tell that a model is whole.
    missing = [model.stem for model in models if not samples_of(model).exists()]
    if missing:
        run_once([sys.executable, TOOLS / "make_models.py", folder, *missing])
    return models


def samples_of(model: Path) -> Path:
    return model.with_suffix(".calib.npz")


def generated_graph(folder: Path, size: int, shape: str = "blocks") -> Path:
    """A model of make_graph.py, made on first use."""
    model = folder / f"{'graph' if shape == 'blocks' else shape}_{size}.tflite"
    if not model.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = model.with_suffix(".part")
        run_once([sys.executable, TOOLS / "make_graph.py", str(size), unfinished, "--shape", shape])
        unfinished.rename(model)
    return model


def seconds(value: float) -> str:
    return f"{value:.{1 if value >= 10 else 2 if value >= 0.1 else 3}f} s"


def megabytes(value: float) -> str:
    return f"{value:,.0f} MB"


def times(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x"


def mean_and_worst(ratios: Iterable[float], higher_is_better: bool = True) -> tuple[str, str]:
    values = list(ratios)
    worst = min(values) if higher_is_better else max(values)
    return times(statistics.geometric_mean(values)), times(worst)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(title: str, *columns: str) -> None:
    """Starts a Markdown table."""
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")
