"""Our int8 models against TensorFlow's own quantization of the same model and samples."""

import os
import subprocess

import numpy as np
from harness import (
    BIN,
    CASTS,
    LARGE_FOLDER,
    OPTIMIZED,
    ROOT,
    TASKS,
    XNNPACK,
    OracleTest,
    cli,
    float_ops,
    interpreter,
    op_name,
    parse_model,
    sqnr_db,
)

# isort: split
import tf_peer
from benchmark import generated_models, samples_of

SAMPLES = ROOT / "resources/samples"
LARGE_MODELS = ["mobilenet_v2", "mobilenet_v3", "efficientnet_b0", "resnet50", "encoder_6", "unet"]


def cast_count(content):
    model = parse_model(content)
    return sum(op_name(model, op) in CASTS for op in model.subgraphs[0].operators)


def interface(content):
    runner = interpreter(content)
    ports = runner.get_input_details() + runner.get_output_details()
    described = [(p["name"], list(p["shape"]), list(p["shape_signature"])) for p in ports]
    return described, runner.get_signature_list()


class QuantizeTest(OracleTest):
    def quantize(self, model, samples, *options):
        cli("quantize", model, "--data", samples, "-o", self.folder / "int8.tflite", *options)
        return (self.folder / "int8.tflite").read_bytes()

    def check_debugger(self, model, samples):
        """The C++ tests that hold for any model: stepping, "why", and the way through regions."""
        environment = {**os.environ, "QUANTLENS_MODEL": model, "QUANTLENS_SAMPLES": samples}
        command = [BIN.parent / "tests/bin/session_test", "--gtest_filter=AnyModel.*"]
        done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
        self.assertEqual(done.returncode, 0, done.stdout[-3000:])

    def check_against_tensorflow(self, model, calibration, evaluation):
        original = model.read_bytes()
        ours = self.quantize(model, calibration)
        theirs = tf_peer.quantized(original, tf_peer.Data(calibration, original, None))
        self.assertEqual(float_ops(ours), float_ops(theirs))
        self.assertLessEqual(cast_count(ours), cast_count(theirs))
        self.assertEqual(interface(ours), interface(original))

        self.check_debugger(model, calibration)

        data = tf_peer.Data(evaluation, original, None)
        for resolver in (XNNPACK, OPTIMIZED):
            tf_peer.invoke(interpreter(ours, resolver), data.samples[0])
        want = tf_peer.real_outputs(original, data)
        our_db, their_db = (sqnr_db(want, tf_peer.real_outputs(m, data)) for m in (ours, theirs))
        print(f"{model}: {our_db:.2f} dB, TensorFlow {their_db:.2f} dB")
        return our_db - their_db

    def test_tasks(self):
        for task in TASKS:
            with self.subTest(task.name):
                files = (task / name for name in ("model.tflite", "calib.npz", "eval.npz"))
                self.assertGreater(self.check_against_tensorflow(*files), -1)

    def test_large_models(self):
        few = self.folder / "few.npz"
        for model in generated_models(LARGE_FOLDER, LARGE_MODELS):
            with self.subTest(model.stem):
                np.savez(few, x=np.load(samples_of(model))["x"][:2])
                # Their weights are random, so only a gross loss means anything.
                gain = self.check_against_tensorflow(model, few, few)
                self.assertGreater(gain, -3)

    def accuracy(self, content):
        data = tf_peer.Data(SAMPLES / "digits.npz", content, None)
        return np.mean(tf_peer.real_outputs(content, data)[:, :10].argmax(1) == data.labels)

    def test_int8_spares_the_healthy_sample_and_damages_the_detector(self):
        for name, lowest, highest in (("cnn", 0.97, 1), ("detector", 0, 0.5)):
            model = SAMPLES / f"digits_{name}.tflite"
            self.assertGreater(self.accuracy(model.read_bytes()), 0.97)
            quantized = self.accuracy(self.quantize(model, SAMPLES / "digits.npz"))
            self.assertTrue(lowest <= quantized <= highest, f"{name}: {quantized}")

    def test_integer_interfaces_and_per_tensor_weights(self):
        model = SAMPLES / "digits_cnn.tflite"
        for io, extra in (("int8", []), ("uint8", []), ("float", ["--per-tensor"])):
            with self.subTest(io):
                content = self.quantize(model, SAMPLES / "digits.npz", "--io", io, *extra)
                runner = interpreter(content)
                for port in runner.get_input_details() + runner.get_output_details():
                    self.assertEqual(np.dtype(port["dtype"]).name, io.replace("float", "float32"))
                scales = [
                    t["quantization_parameters"]["scales"] for t in runner.get_tensor_details()
                ]
                self.assertEqual(max(map(len, scales)) == 1, bool(extra))
                self.assertEqual(interface(content), interface(model.read_bytes()))
                self.assertGreater(self.accuracy(content), 0.97)

    def test_every_step_exports_a_model_that_runs(self):
        stages = [
            "calibrate",
            "tfl-prepare-quantize{quantize-signed=true post-training-quantize=true}",
            "tfl-quantize",
        ]
        step = self.folder / "step.tflite"
        for count in range(1, len(stages) + 1):
            with self.subTest(stages[count - 1]):
                options = ["--data", SAMPLES / "digits.npz", "--passes", ",".join(stages[:count])]
                cli("convert", SAMPLES / "digits_cnn.tflite", "-o", step, *options)
                self.assertGreater(self.accuracy(step.read_bytes()), 0.97)

    def test_weights_alone_quantize_for_hybrid_kernels_or_for_storage(self):
        prepare = "tfl-prepare-quantize-dynamic-range{min-elements-for-weights=100}"
        small = self.folder / "small.tflite"
        for option, precision in (("dynamic-range", "hybrid"), ("weight-only", "float32")):
            with self.subTest(option):
                passes = f"{prepare},tfl-quantize{{enable-{option}-quantization}}"
                result = cli(
                    "convert", SAMPLES / "digits_cnn.tflite", "-o", small, "--passes", passes
                )
                self.assertEqual(result["op_types"]["CONV_2D"], {precision: 3})
                self.assertLess(result["constant_bytes"], 6000)
                self.assertGreater(self.accuracy(small.read_bytes()), 0.97)

    def test_numeric_verify_shows_local_or_accumulated_error(self):
        errors = []
        for options in ("numeric-verify", "numeric-verify whole-model-verify"):
            passes = (
                "calibrate,tfl-prepare-quantize{quantize-signed post-training-quantize},"
                f"tfl-quantize{{{options}}}"
            )
            samples, debug = SAMPLES / "digits.npz", self.folder / "debug.tflite"
            cli(
                "convert",
                SAMPLES / "digits_cnn.tflite",
                "-o",
                debug,
                "--data",
                samples,
                "--passes",
                passes,
            )
            runner = interpreter(debug.read_bytes(), OPTIMIZED, keep_all=True)
            tf_peer.invoke(runner, [np.load(samples)["x"][:1]])
            checks = [op for op in runner._get_ops_details() if op["op_name"] == "NumericVerify"]
            self.assertEqual(len(checks), 9)
            scale = runner.get_tensor_details()[checks[-2]["inputs"][0]]["quantization"][0]
            errors.append(np.abs(runner.get_tensor(checks[-2]["outputs"][0])).mean() / scale)
        self.assertTrue(0 < errors[0] < 0.5 and errors[0] < errors[1] < 3, errors)
