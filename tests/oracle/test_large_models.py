"""What only huge models need, on small ones: data by offset, and data that is streamed. The
benchmark does the same on 3 GB."""

import numpy as np
from harness import OPTIMIZED, XNNPACK, OracleTest, cli, schema, sqnr_db, tf
from make_graph import write as write_graph

# The least SQNR of the output, in dB.
MODES = {"weight-only": 40, "dynamic": 35, "fp16": 65}


def output(path, resolver):
    """From the mapped file, as on a device."""
    runner = tf.lite.Interpreter(model_path=str(path), experimental_op_resolver_type=resolver)
    runner.allocate_tensors()
    (port,) = runner.get_input_details()
    if port["dtype"] == np.int32:
        value = np.array([0, 1, 1000, 2499], np.int32)
    else:
        value = np.random.default_rng(0).normal(size=port["shape"]).astype(np.float32)
    runner.set_tensor(port["index"], value)
    runner.invoke()
    return runner.get_tensor(runner.get_output_details()[0]["index"])


def offsets(path):
    model = schema.Model.GetRootAs(path.read_bytes())
    buffers = map(model.Buffers, range(model.BuffersLength()))
    return [buffer.Offset() for buffer in buffers if buffer.Size()]


class LargeModelTest(OracleTest):
    def test_tensorflow_runs_both_forms_of_storage_alike(self):
        source, inside = self.folder / "source.tflite", self.folder / "inside.tflite"
        apart, whole = self.folder / "apart.tflite", self.folder / "whole.tflite"
        for shape in ("layers", "table"):
            write_graph(source, shape, 10)
            want = output(source, XNNPACK)
            cli("convert", source, "-o", inside, "--passes", "tfl-inline-buffers")
            np.testing.assert_array_equal(output(inside, XNNPACK), want)
            for mode, least in MODES.items():
                with self.subTest(shape=shape, mode=mode):
                    cli("quantize", source, "--mode", mode, "-o", apart)
                    cli("quantize", inside, "--mode", mode, "-o", whole)
                    self.assertEqual({offset % 16 for offset in offsets(apart)}, {0})
                    self.assertEqual(offsets(whole), [])
                    for resolver in (XNNPACK, OPTIMIZED):
                        got = output(apart, resolver)
                        np.testing.assert_array_equal(output(whole, resolver), got)
                        self.assertGreater(sqnr_db(want, got), least)

    def test_streamed_halves_are_those_of_a_text_export(self):
        source, text = self.folder / "source.tflite", self.folder / "halves.mlir"
        direct, indirect = self.folder / "direct.tflite", self.folder / "indirect.tflite"
        write_graph(source, "layers", 10)
        cli("quantize", source, "--mode", "fp16", "-o", direct)
        cli("quantize", source, "--mode", "fp16", "-o", text)
        cli("convert", text, "-o", indirect)
        self.assertTrue(direct.read_bytes() == indirect.read_bytes())
