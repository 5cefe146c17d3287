"""The picture of every corpus model, at every step of the pipeline that it can take."""

import json
import subprocess

from harness import BIN, CORPUS, MODELS, OracleTest

TENSORFLOW_GRAPHS = sorted((CORPUS / "tf").glob("*.pb"))


def pictures_of(model):
    """A model that cannot run on random samples yields the steps up to there."""
    command = [BIN.parent / "tests/bin/layout_survey", model]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode not in (0, 2):
        raise AssertionError(f"exit {done.returncode} on {model.name}: {done.stderr}")
    return [{"model": model.name, **json.loads(line)} for line in done.stdout.splitlines()]


class LayoutTest(OracleTest):
    @classmethod
    def setUpClass(cls):
        cls.pictures = [p for model in MODELS + TENSORFLOW_GRAPHS for p in pictures_of(model)]

    def test_every_model_is_drawn_and_most_at_later_steps_too(self):
        drawn = {p["model"] for p in self.pictures}
        self.assertLessEqual({model.name for model in MODELS}, drawn)
        stepped = {p["model"] for p in self.pictures if p["step"] != "import"}
        self.assertGreater(len(stepped), len(MODELS) / 2)

    def test_no_card_overlaps_another_or_an_edge(self):
        self.assertEqual([p for p in self.pictures if p["overlaps"] or p["piercings"]], [])

    def test_few_edges_cross(self):
        crossings, wires = (sum(p[key] for p in self.pictures) for key in ("crossings", "wires"))
        print(f"layout: {len(self.pictures)} pictures, {crossings} crossings of {wires} edges")
        self.assertLess(crossings, wires / 25)
