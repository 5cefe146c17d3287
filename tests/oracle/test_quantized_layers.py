"""Layers with quantized weights agree with TensorFlow Lite's, on CPUs with and without VNNI."""

import os
from unittest import mock

import executor_checks
import numpy as np
from harness import sqnr_db, try_cli
from kernel_cases import Dice, build_model, quantized_cells  # noqa: F401
from kernel_cases.quantized_layers import LAYER_MAKERS

CASES_PER_OP = int(os.environ.get("QUANTLENS_KERNEL_CASES", "30"))
# A recurrent op quantizes its own float results again, where the last bit can decide a whole step.
LEAST_RECURRENT_SQNR_DB = 40

BLOCKWISE_MODEL = """
func.func @main(%x: tensor<1x4xf32>) -> (tensor<1x2xf32> {tfl.name = "y"}) {
  %scales = "tfl.pseudo_const"() <{value = dense<[[0.5, 2.0], [1.0, 4.0]]> : tensor<2x2xf16>}>
    {tfl.pinned, tfl.tensors = [#tfl.tensor<0, "scales">]} : () -> tensor<2x2xf16>
  %w = "tfl.pseudo_const"() <{value = dense<[[1, 2, 3, 4], [-1, -2, -3, -4]]> : tensor<2x4xi8>}>
    {tfl.tensors = [#tfl.tensor<1, "w", {quantization = {details_type = "BlockwiseQuantization",
      details = {block_size = 2 : i32, scales = 0 : i32, zero_points = -1 : i32}}}>]}
    : () -> tensor<2x4xi8>
  %y = "tfl.fully_connected"(%x, %w) : (tensor<1x4xf32>, tensor<2x4xi8>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
"""


class QuantizedLayerTest(executor_checks.ExecutorTest):
    def check(self, op: str, scheme: str):
        dice = Dice(f"{op} {scheme}")
        cases = [LAYER_MAKERS[op, scheme](dice) for _ in range(CASES_PER_OP)]
        content, inputs = build_model(op, cases)
        # The second sample meets packed weights, reused buffers and the first one's state.
        samples = {name: np.stack([value, np.flip(value)]) for name, value in inputs.items()}
        wanted = executor_checks.tensorflow_tensors(content, samples)
        is_recurrent = any(o and o.is_variable for o in cases[0].operands)
        least_db = LEAST_RECURRENT_SQNR_DB if is_recurrent else executor_checks.LEAST_SQNR_DB
        for isa in ("ALL", "AVX2"):
            with mock.patch.dict(os.environ, ONEDNN_MAX_CPU_ISA=isa):
                done, ours = self.run_ours(content, samples)
            self.assertEqual(done.returncode, 0, done.stderr)
            for key, want in wanted.items():
                got, what = ours[key], f"{isa}: {cases[int(key.split('_')[1])]}"
                self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), what)
                if want.dtype.kind == "f":
                    self.assertGreaterEqual(sqnr_db(want, got), least_db, what)
                else:
                    np.testing.assert_array_equal(got, want, what)

    def test_every_layer(self):
        for op, scheme in sorted(LAYER_MAKERS):
            with self.subTest(op=op, scheme=scheme):
                self.check(op, scheme)

    def test_blockwise_weights_which_tensorflow_cannot_run(self):
        source, model = self.folder / "blocks.mlir", self.folder / "blocks.tflite"
        source.write_text(BLOCKWISE_MODEL)
        self.assertEqual(try_cli("convert", source, "-o", model).stderr, "")
        done, ours = self.run_ours(model.read_bytes(), {"x": np.eye(4, dtype=np.float32)})
        self.assertEqual(done.returncode, 0, done.stderr)
        np.testing.assert_array_equal(ours["y"][:, 0].T, [[0.5, 1, 6, 8], [-1, -2, -12, -16]])
