"""Layers with quantized weights agree with TensorFlow Lite's, on CPUs with and without VNNI."""

import os
from unittest import mock

import executor_checks
import numpy as np
from harness import sqnr_db
from kernel_cases import Dice, build_model
from kernel_cases.quantized_layers import LAYER_MAKERS

CASES_PER_OP = int(os.environ.get("QUANTLENS_KERNEL_CASES", "30"))
LEAST_HYBRID_SQNR_DB = 40


class QuantizedLayerTest(executor_checks.ExecutorTest):
    def check(self, op: str, scheme: str):
        dice = Dice(f"{op} {scheme}")
        cases = [LAYER_MAKERS[op, scheme](dice) for _ in range(CASES_PER_OP)]
        content, inputs = build_model(op, cases)
        # The second sample meets packed weights, reused buffers and the first one's state.
        samples = {name: np.stack([value, np.flip(value)]) for name, value in inputs.items()}
        wanted = executor_checks.tensorflow_tensors(content, samples)
        for isa in ("ALL", "AVX2"):
            with mock.patch.dict(os.environ, ONEDNN_MAX_CPU_ISA=isa):
                done, ours = self.run_ours(content, samples)
            self.assertEqual(done.returncode, 0, done.stderr)
            for key, want in wanted.items():
                got, what = ours[key], f"{isa}: {cases[int(key.split('_')[1])]}"
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), what)
                if want.dtype.kind == "f":
                    self.assertGreaterEqual(sqnr_db(want, got), LEAST_HYBRID_SQNR_DB, what)
                else:
                    np.testing.assert_array_equal(got, want, what)

    def test_every_layer(self):
        for op, scheme in sorted(LAYER_MAKERS):
            with self.subTest(op=op, scheme=scheme):
                self.check(op, scheme)
