"""Runs the built programs in a folder that holds the built-in samples."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["QUANTLENS_BUILD"])
SAMPLES = ROOT / "resources/samples"
DATA = ("--data", "digits.npz")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(SAMPLES, self.folder, dirs_exist_ok=True)
        self.environment = os.environ | {
            "PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}",
            "QT_QPA_PLATFORM": "offscreen",
            "XDG_STATE_HOME": str(self.folder / "state"),
        }

    def execute(self, *command, statuses=(0,)):
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True)
        self.assertIn(
            done.returncode, statuses, (done.stdout + done.stderr).decode(errors="replace")
        )
        return done

    def cli(self, *arguments):
        return self.execute("quantlens-cli", *arguments).stdout.decode()

    def cli_json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json"))

    def refusal(self, *arguments, program="quantlens-cli"):
        """The one line with which the program turns the input down."""
        (line,) = self.execute(program, *arguments, statuses=(2,)).stderr.decode().splitlines()
        return line

    def read(self, name):
        return (self.folder / name).read_bytes()

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents)
        return name
