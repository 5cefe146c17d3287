"""Files and figures are the same on one core as on all."""

import os
from contextlib import contextmanager

from harness import CORPUS, OracleTest, cli


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


class Threads(OracleTest):
    def check(self, task, *options):
        model, int8 = CORPUS / "tasks" / task / "model.tflite", self.folder / "int8.tflite"
        data = ("--data", model.with_name("calib.npz"))

        def results():
            cli("quantize", model, *data, *options, "-o", int8)
            return int8.read_bytes(), cli("compare", model, int8, *data)

        content, comparison = results()
        with one_core():
            same_content, same_comparison = results()
        self.assertTrue(content == same_content, "the quantized files differ")
        self.assertGreater(len(comparison["layers"]), 10)
        self.assertEqual(comparison, same_comparison)

    def test_each_way_of_choosing_ranges(self):
        for method in ("min-max", "percentile", "least-error"):
            with self.subTest(method):
                self.check("cifar10_resnet8", "--ranges", method)

    def test_other_modes(self):
        for mode in ("int16x8", "dynamic"):
            with self.subTest(mode):
                self.check("kws_dscnn", "--mode", mode)

    def test_layers_that_are_measured_on_some_samples_only(self):
        self.check("selfie_segmentation")
