"""Runs each NAME.in.mlir through the pipeline on its first line, and compares with TensorFlow.

usage: check_cases.py QUANTLENS_OPT

NAME.expected.mlir is the unedited output of TensorFlow 2.19.1.
"""

import subprocess
import sys
from pathlib import Path

from structure import structure_of


def differences(program: str, case: Path) -> list[str]:
    pipeline = case.read_text().splitlines()[0].removeprefix("// PIPELINE: ")
    command = [program, str(case), f"--pass-pipeline=builtin.module({pipeline})"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    if done.returncode != 0:
        return [done.stderr]
    expected = case.with_name(case.name.replace(".in.", ".expected.")).read_text()
    theirs, ours = structure_of(expected), structure_of(done.stdout)
    return [f"{'-' if line in theirs else '+'} {line}" for line in sorted(theirs ^ ours)]


def main() -> int:
    cases = sorted(Path(__file__).parent.glob("*/*.in.mlir"))
    failures = {case: found for case in cases if (found := differences(sys.argv[1], case))}
    for case, found in failures.items():
        print(f"{case.parent.name}/{case.name}", *found, sep="\n")
    print(f"{len(cases) - len(failures)} of {len(cases)} cases match")
    return 0 if cases and not failures else 1


if __name__ == "__main__":
    sys.exit(main())
