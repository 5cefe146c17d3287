"""Tuned models, scored by TensorFlow's interpreter on samples that tuning never saw."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import tensorflow as tf
from harness import (
    BIN,
    CORPUS,
    REFERENCE,
    TASKS,
    XNNPACK,
    OracleTest,
    cli,
    float_ops,
    interpreter,
    parse_model,
    schema,
    sqnr_db,
)

# isort: split
import make_models
import tf_peer

SELFIE = CORPUS / "tasks/selfie_segmentation"


def outputs(content, data, resolver=REFERENCE):
    """For each output, its values on all samples."""
    runner = interpreter(content, resolver)
    rows = []
    for sample in data():
        tf_peer.invoke(runner, sample)
        rows.append([runner.get_tensor(port["index"]) for port in runner.get_output_details()])
    return [np.array(column) for column in zip(*rows, strict=True)]


def sqnrs_db(model, others, path):
    """For each of the other models, an array with the SQNR of each output."""
    data = tf_peer.Data(path, model, None)
    wanted = outputs(model, data, XNNPACK)
    return [np.array(list(map(sqnr_db, wanted, outputs(other, data)))) for other in others]


def photos(count, side, first):
    """From the person detection task, in -1 to 1."""
    images = np.load(CORPUS / "tasks/vww_mobilenet/eval.npz")["x"][first : first + count]
    return tf.image.resize(images, (side, side)).numpy() * 2 - 1


def cpu_seconds(process):
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


class Tune(OracleTest):
    def tune(self, model, samples, *options):
        path = self.folder / "tuned.tflite"
        report = cli("tune", model, "--data", samples, "-o", path, *options)
        return path.read_bytes(), report

    def assert_plain_int8(self, content, staying_float=()):
        self.assertEqual(float_ops(content), list(staying_float))
        types = {tensor.type for tensor in parse_model(content).subgraphs[0].tensors}
        self.assertNotIn(schema.TensorType.INT16, types)

    def gains_over_plain_int8(self, model, fitted, others):
        np.savez(self.folder / "fit.npz", x=fitted)
        np.savez(self.folder / "others.npz", x=others)
        plain = self.folder / "plain.tflite"
        cli("quantize", model, "--data", self.folder / "fit.npz", "-o", plain)
        tuned, _ = self.tune(model, self.folder / "fit.npz")
        self.assert_plain_int8(tuned, float_ops(plain.read_bytes()))
        before, after = sqnrs_db(
            model.read_bytes(), [plain.read_bytes(), tuned], self.folder / "others.npz"
        )
        print(f"tune {model.name}: {before.round(1)} dB to {after.round(1)}")
        return after - before

    def test_int8_has_half_of_tensorflows_noise(self):
        gains = []
        for task in TASKS:
            model = (task / "model.tflite").read_bytes()
            theirs = tf_peer.quantized(model, tf_peer.Data(task / "calib.npz", model, None))
            start = time.monotonic()
            ours, _ = self.tune(task / "model.tflite", task / "calib.npz")
            seconds = time.monotonic() - start
            self.assert_plain_int8(ours)
            interpreter(ours, XNNPACK)
            (before,), (after,) = sqnrs_db(model, [theirs, ours], task / "eval.npz")
            print(f"tune {task.name}: {after:.2f} dB in {seconds:.0f} s, TensorFlow {before:.2f}")
            gains.append(after - before)
        self.assertGreater(min(gains), -0.5)
        self.assertGreater(np.mean(gains), 3)

    def test_a_target_holds_on_other_samples(self):
        model = SELFIE / "model.tflite"
        for target, least_share in ((24, 0.7), (28, 0.2)):
            ours, report = self.tune(model, SELFIE / "calib.npz", "--target-sqnr", target)
            interpreter(ours, XNNPACK)
            ((reached,),) = sqnrs_db(model.read_bytes(), [ours], SELFIE / "eval.npz")
            print(f"tune to {target} dB: {reached:.2f} dB, {report['int8_mac_share']:.0%} int8")
            self.assertGreater(reached, target - 0.5)
            self.assertGreater(report["int8_mac_share"], least_share)

    def test_each_output_of_a_detector_gains(self):
        model = CORPUS / "tflite/mediapipe_face_detection_short_range.tflite"
        gains = self.gains_over_plain_int8(model, photos(24, 128, 0), photos(24, 128, 24))
        self.assertGreater(gains.min(), 0)
        self.assertGreater(gains.mean(), 2)

    def test_an_encoder_with_layer_norms_gains(self):
        tf.keras.utils.set_random_seed(0)
        encoder = make_models.encoder(2, 32, 16)
        random = np.random.default_rng(0)
        for weight in encoder.weights:
            # Trained encoders have a few channels far larger than the rest.
            if weight.name == "gamma":
                weight.assign(random.lognormal(-0.5, 0.8, weight.shape))
            elif weight.name in ("bias", "beta"):
                weight.assign(random.normal(0, 0.1, weight.shape))
        graph = tf.function(encoder)
        function = graph.get_concrete_function(tf.TensorSpec((1, 16, 32)))
        model = self.folder / "encoder.tflite"
        model.write_bytes(tf.lite.TFLiteConverter.from_concrete_functions([function]).convert())
        tokens = random.standard_t(5, (128, 16, 32)).astype(np.float32)
        self.assertGreater(self.gains_over_plain_int8(model, tokens[:64], tokens[64:]).min(), 0.5)

    def test_ctrl_c_keeps_the_best_so_far(self):
        path = self.folder / "tuned.tflite"
        command = [BIN / "quantlens-cli", "tune", SELFIE / "model.tflite", "--json", "-o", path]
        with subprocess.Popen(
            [*command, "--data", SELFIE / "calib.npz"], stdout=subprocess.PIPE, text=True
        ) as child:
            # By the processor time that it has had, so that a busy machine does not matter.
            while child.poll() is None and cpu_seconds(child.pid) < 3:
                time.sleep(0.05)
            child.send_signal(signal.SIGINT)
            report = json.loads(child.communicate(timeout=60)[0])
        self.assertTrue(report["cancelled"])
        self.assertGreaterEqual(report["sqnr_db"], report["start_sqnr_db"])
        self.assert_plain_int8(path.read_bytes())
