"""Damages the models of a corpus, and gives each damaged file to five commands.

usage: mutate_corpus.py BUILD_DIR CORPUS_DIR COUNT [--first SEED] [--keep FOLDER]

Each command must end in a result, or in one line that names a file and a cause, within 4 GB of
memory and 10 s of CPU time. The others are printed, and make the exit status 1.
"""

import argparse
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

MEMORY_BYTES = 4 << 30
CPU_SECONDS = 10
BAD_INPUT = 2
COMMANDS = {
    "info": [],
    "check": [],
    "convert": ["-o", "out.tflite"],
    "run": ["--random", "1", "-o", "out.npz"],
    "render": ["-o", "out.svg"],
}


def set_caps() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def outcome_of(build: Path, command: str, model: Path) -> str:
    """ "result", "refusal", or what went wrong."""
    done = subprocess.run(
        [build / "bin/quantlens-cli", command, model, *COMMANDS[command]],
        cwd=model.parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        preexec_fn=set_caps,
    )
    if done.returncode < 0:
        return f"{signal.Signals(-done.returncode).name} {done.stderr[:200]!r}"
    if done.returncode == 0 or (command == "check" and done.returncode == 1):
        return "result"
    lines = [line for line in done.stderr.split("\n")[:-1] if not line.startswith("warning: ")]
    names_a_file = rf"({re.escape(model.name)}|out\.\w+): ."
    if done.returncode == BAD_INPUT and len(lines) == 1 and re.search(names_a_file, lines[0]):
        return "refusal"
    return f"exit {done.returncode} {done.stderr[:400]!r}"


def try_mutations(
    build: Path, corpus: Path, seeds: Iterable[int], keep: Path | None = None
) -> tuple[Counter[str], list[str]]:
    """How many commands gave a result and a refusal, and a line for each of the others."""
    models = sorted([*corpus.glob("tflite/*.tflite"), *corpus.glob("tf/*.pb")])
    counts: Counter[str] = Counter()
    faults = []
    for seed in seeds:
        source = models[seed % len(models)]
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, f"{seed}-{source.name}")
            mutate: list[str | Path] = [build / "tests/bin/mutate_model", source, str(seed)]
            model.write_bytes(subprocess.check_output(mutate))
            for command in COMMANDS:
                outcome = outcome_of(build, command, model)
                if outcome in ("result", "refusal"):
                    counts[outcome] += 1
                    continue
                faults.append(f"{command} {model.name}: {outcome}")
                print(faults[-1], flush=True)
                if keep:
                    keep.mkdir(parents=True, exist_ok=True)
                    shutil.copy(model, keep)
    return counts, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("build", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a folder for the files that showed a fault")
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.count)
    counts, faults = try_mutations(given.build.resolve(), given.corpus, seeds, given.keep)
    print(f"{counts['result']} results, {counts['refusal']} refusals, {len(faults)} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
