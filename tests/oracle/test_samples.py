"""Calibrated ranges against TensorFlow's calibrator, and images against its decoder."""

import subprocess
import sys

import numpy as np
import tensorflow as tf
from harness import (
    BIN,
    CORPUS,
    OPTIMIZED,
    OracleTest,
    cli,
    interpreter,
    op_name,
    parse_model,
    schema,
    sqnr_db,
    try_cli,
)
from tensorflow.lite.python.optimize.calibrator import Calibrator

FLOAT32, INT8 = schema.TensorType.FLOAT32, schema.TensorType.INT8
PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def ranges_in(content):
    return {
        (index, tensor.name.decode()): (tensor.quantization.min[0], tensor.quantization.max[0])
        for index, graph in enumerate(parse_model(content).subgraphs)
        for tensor in graph.tensors
        if tensor.quantization is not None and tensor.quantization.min is not None
    }


def product_types(content):
    """The type of each FULLY_CONNECTED's result, in any subgraph."""
    model = parse_model(content)
    return [
        graph.tensors[op.outputs[0]].type
        for graph in model.subgraphs
        for op in graph.operators
        if op_name(model, op) == "FULLY_CONNECTED"
    ]


class SamplesTest(OracleTest):
    def convert(self, **signatures):
        """Each signature is a function and the shape of its input `x`."""
        concrete = {
            key: tf.function(function).get_concrete_function(tf.TensorSpec(shape, name="x"))
            for key, (function, shape) in signatures.items()
        }
        tf.saved_model.save(tf.Module(), self.folder / "saved", signatures=concrete)
        content = tf.lite.TFLiteConverter.from_saved_model(str(self.folder / "saved")).convert()
        self.model = self.folder / "model.tflite"
        self.model.write_bytes(content)
        return content

    def save(self, name, samples):
        np.save(self.folder / name, samples)
        return self.folder / f"{name}.npy"

    def written(self, command, *options):
        result = cli(command, self.model, *options, "-o", self.folder / "out.tflite")
        return (self.folder / "out.tflite").read_bytes(), result["warnings"]

    def check_calibration(self, content, samples, *options):
        """Our ranges are TensorFlow's in every subgraph, and the quantized model runs."""
        feeds = [(key, {"x": x}) for key, batch in samples.items() for x in batch]
        theirs = ranges_in(Calibrator(content).calibrate(lambda: iter(feeds)))
        ours = ranges_in(self.written("convert", "--passes", "calibrate", *options)[0])
        # TensorFlow gives no range to an argument that nothing reads.
        self.assertLessEqual(theirs.keys(), ours.keys())
        for tensor, expected in theirs.items():
            np.testing.assert_allclose(ours[tensor], expected, 1e-5, 1e-6, err_msg=str(tensor))

        quantized, warnings = self.written("quantize", *options)
        self.assertEqual(set(product_types(quantized)), {INT8}, warnings)
        for key, batch in samples.items():
            runners = [
                interpreter(m, OPTIMIZED).get_signature_runner(key) for m in (content, quantized)
            ]
            want, got = ([run(x=x)["output_0"] for x in batch] for run in runners)
            self.assertGreater(sqnr_db(want, got), 25)
        return {index for index, _ in theirs}

    def test_every_signature(self):
        first, second = normal(8, 4), normal(4, 8)
        content = self.convert(
            decode=(lambda x: tf.nn.relu(x @ second), (1, 4)),
            encode=(lambda x: tf.tanh(x @ first), (1, 8)),
            sample=(lambda x: (x * x) @ second, (1, 4)),
        )
        codes, signals = normal(20, 1, 4), 3 * normal(30, 1, 8)
        common = ("--signature", "decode", "--data", self.save("codes", codes))
        own = ("--signature-data", f"encode={self.save('signals', signals)}")
        samples = {"decode": codes, "encode": signals, "sample": codes}
        self.assertEqual(len(self.check_calibration(content, samples, *common, *own)), 3)

        quantized, warnings = self.written("quantize", *common)
        self.assertEqual(sorted(product_types(quantized)), [FLOAT32, INT8, INT8])
        self.assertIn("--signature-data encode=PATH", warnings[0])
        refusal = try_cli("run", self.model, "--data", self.folder / "signals.npy", "-o", "x.npz")
        self.assertIn("do fit signature 'encode'", refusal.stderr)

    def test_control_flow(self):
        weights = [normal(6, 6) / 3 for _ in range(3)]

        def network(x):
            _, x = tf.while_loop(
                lambda i, _: i < 3, lambda i, x: (i + 1, tf.tanh(x @ weights[0]) + x), (0, x)
            )
            return tf.cond(x[0, 0] > 0, lambda: x @ weights[1], lambda: tf.abs(x @ weights[2]))

        content = self.convert(main=(network, (1, 6)))
        batch = normal(40, 1, 6)
        batch[:, 0, 0] = np.tile([8, -8], 20)
        graphs = self.check_calibration(content, {"main": batch}, "--data", self.save("x", batch))
        self.assertEqual(len(graphs), 4)

        _, warnings = self.written("quantize", "--data", self.save("one_way", batch[::2]))
        self.assertIn("the samples do not reach it", " ".join(warnings))

    def test_percentile(self):
        self.convert(main=(tf.exp, (1, 500)))
        batch = normal(40, 1, 500)
        passes = ("--passes", "calibrate{ranges=percentile percentile=99}")
        given, result = ranges_in(
            self.written("convert", *passes, "--data", self.save("x", batch))[0]
        ).values()
        np.testing.assert_allclose(given, np.percentile(batch, [0.5, 99.5]), 0.005)
        np.testing.assert_allclose(result[1], np.percentile(np.exp(batch), 99), 0.005)

    def test_images(self):
        photo = np.load(CORPUS / "tasks/vww_mobilenet/calib.npz")["x"][0] * 255
        photo = np.round(photo).astype(np.uint8)
        files = [
            ("1.png", tf.io.encode_png(photo)),
            ("2.jpg", tf.io.encode_jpeg(photo)),
            ("3.png", tf.io.encode_png(photo[..., :1])),
            ("4.png", tf.io.encode_png(np.dstack([photo, photo[..., 0]]))),
            ("5.png", tf.io.encode_png(photo.astype(np.uint16) * 257)),
            ("6.jpg", tf.io.encode_jpeg(photo[..., :1], progressive=True)),
        ]
        images = self.folder / "images"
        images.mkdir()
        for name, encoded in files:
            (images / name).write_bytes(encoded.numpy())
        decoded = np.stack([tf.io.decode_image(encoded, 3) for _, encoded in files])
        for size, channels in (((96, 96), 3), ((48, 32), 3), ((8, 12), 3), ((96, 96), 1)):
            with self.subTest(size=size, channels=channels):
                self.convert(main=(tf.negative, (1, *size, channels)))
                output = self.folder / "out.npz"
                cli("run", self.model, "--data", images, "--normalize", "0..255", "-o", output)
                (got,) = np.load(output).values()
                want = tf.image.resize(decoded, size, "area")
                want = tf.image.rgb_to_grayscale(want) if channels == 1 else want
                errors = np.abs(want.numpy() + got[:, 0]).mean(axis=(1, 2, 3))
                # TensorFlow decodes JPEG with a faster, rougher transform.
                np.testing.assert_array_less(errors, [0.6, 1.5, 0.6, 0.6, 0.6, 1.5])

    def test_metadata_gives_the_normalisation(self):
        (self.folder / "a.png").write_bytes(tf.io.encode_png(np.zeros((1, 1, 3), np.uint8)).numpy())
        model = CORPUS / "tflite/support_mobilenet_v1_0.25_224_1_metadata_1.tflite"
        result = cli("run", model, "--data", self.folder / "a.png", "-o", self.folder / "out.npz")
        self.assertIn("metadata gives the normalisation", result["sample_notes"][0])

    def test_memory_does_not_grow(self):
        task = CORPUS / "tasks/vww_mobilenet"
        photos = np.load(task / "calib.npz")["x"][:10].round(1)
        peaks = []
        for count in (100, 1000):
            data = self.folder / "many.npz"
            np.savez_compressed(data, x=np.resize(photos, (count, *photos.shape[1:])))
            command = [BIN / "quantlens-cli", "convert", task / "model.tflite", "--data", data]
            command += ["--passes", "calibrate{ranges=percentile}", "-o", self.folder / "o.tflite"]
            # A child's own peak would start from that of this large process.
            timed = [sys.executable, "-c", PEAK_OF_CHILD, *command]
            peaks.append(int(subprocess.check_output(timed).split()[-1]))
        print(f"peak memory in kB at 100 and 1,000 samples: {peaks}")
        self.assertLess(peaks[1], 1.1 * peaks[0], peaks)
