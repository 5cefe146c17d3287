"""Each mode's export of the tasks runs in TensorFlow Lite, and is as exact as its own."""

import json

import numpy as np
from converter_modes import converted, rebuilt
from harness import (
    CORPUS,
    OPTIMIZED,
    ROOT,
    TASKS,
    XNNPACK,
    OracleTest,
    cli,
    float_ops,
    interpreter,
    op_name,
    pack_model,
    parse_model,
    schema,
    sqnr_db,
)
from tensorflow.lite.python.optimize.calibrator import add_intermediate_tensors

import tf_peer  # isort: skip

SAMPLES = ROOT / "resources/samples"


def outputs(content, data, resolver=OPTIMIZED):
    runner = interpreter(content, resolver)
    port = runner.get_output_details()[0]
    rows = []
    for sample in data():
        runner.reset_all_variables()
        tf_peer.invoke(runner, sample)
        rows.append(runner.get_tensor(port["index"]).astype(np.float64))
    scale, zero_point = port["quantization"]
    return (np.array(rows) - zero_point) * (scale or 1)


def tensors_by_name(content):
    model = parse_model(content)
    described = {}
    for tensor in model.subgraphs[0].tensors:
        data = model.buffers[tensor.buffer].data
        fields = tensor.quantization or schema.QuantizationParametersT()
        parts = (fields.scale, fields.zeroPoint, data)
        described[tensor.name.decode()] = (
            tensor.type,
            *(b"" if part is None else np.asarray(part).tobytes() for part in parts),
        )
    return described


class ModesTest(OracleTest):
    def quantize(self, model, *options):
        cli("quantize", model, "-o", self.folder / "out.tflite", *options)
        return (self.folder / "out.tflite").read_bytes()

    def check_task(self, task):
        model = task / "model.tflite"
        original = model.read_bytes()
        is_large = task.name == "selfie_segmentation"
        data = tf_peer.Data(task / "eval.npz", original, 6 if is_large else 100)
        calibration = tf_peer.Data(task / "calib.npz", original, 6 if is_large else 40)
        np.savez(self.folder / "few.npz", x=np.array([s[0] for s in calibration.samples]))
        samples = ["--data", self.folder / "few.npz"]
        want = outputs(original, data, XNNPACK)

        def score(content):
            tf_peer.invoke(interpreter(content, XNNPACK), data.samples[0])
            return sqnr_db(want, outputs(content, data))

        function = rebuilt(original)
        theirs = {mode: score(converted(function, mode)) for mode in ("dynamic", "fp16")}
        theirs["int16x8"] = score(tf_peer.quantized(original, calibration, "int16x8"))
        self.assertGreater(theirs["fp16"], 45, "the rebuilt graph is not the model")
        # TensorFlow has no such mode, but the same weights in its dynamic one.
        theirs["weight-only"] = theirs["dynamic"]
        for mode, their_db in theirs.items():
            with self.subTest(task=task.name, mode=mode):
                ours = self.quantize(model, "--mode", mode, *samples * (mode == "int16x8"))
                our_db = score(ours)
                print(f"{task.name} {mode}: {our_db:.2f} dB, TensorFlow {their_db:.2f} dB")
                self.assertGreater(our_db, their_db - 1)
                self.assertLess(len(ours), len(original) * (0.75 if mode == "fp16" else 0.65))
        with self.subTest(task=task.name, mode="4 bits"):
            our_db = score(self.quantize(model, "--mode", "weight-only", "--weight-bits", 4))
            print(f"{task.name} weight-only, 4 bits: {our_db:.2f} dB")
            self.assertGreater(our_db, 3)

    def test_tasks(self):
        for task in TASKS:
            self.check_task(task)

    def test_every_combination_of_options_runs(self):
        model = SAMPLES / "digits_cnn.tflite"
        data = tf_peer.Data(SAMPLES / "digits.npz", model.read_bytes(), 40)
        want = outputs(model.read_bytes(), data)
        samples = ["--data", SAMPLES / "digits.npz"]
        modes = [
            ["--mode", "int8", "--io", "uint8", "--ranges", "least-error", *samples],
            ["--mode", "int16x8", "--io", "int16", "--percentile", "99.999", *samples],
            ["--mode", "dynamic"],
            ["--mode", "weight-only"],
        ]
        for mode in modes:
            for weights in ([], ["--per-tensor"]):
                for bits, floor_db in ((8, 25), (4, 8)):
                    with self.subTest(mode=mode[1], weights=weights, bits=bits):
                        content = self.quantize(model, *mode, *weights, "--weight-bits", bits)
                        for resolver in (XNNPACK, OPTIMIZED):
                            got = outputs(content, data, resolver)
                            self.assertGreater(sqnr_db(want, got), floor_db)
                        io = mode[3] if "--io" in mode else "float32"
                        port = interpreter(content).get_input_details()[0]
                        self.assertEqual(np.dtype(port["dtype"]).name, io)

    def test_lstms_are_as_exact_as_tensorflows(self):
        model = CORPUS / "tflite/tflm_trained_lstm.tflite"
        original = model.read_bytes()
        strokes = np.random.default_rng(0).random((60, 28, 28), np.float32) ** 8
        np.savez(self.folder / "strokes.npz", x=strokes)
        data = tf_peer.Data(self.folder / "strokes.npz", original, None)
        want = outputs(original, data)
        theirs = tf_peer.quantized(add_intermediate_tensors(original), data)
        their_db = sqnr_db(want, outputs(theirs, data))
        ours = self.quantize(model, "--data", self.folder / "strokes.npz")
        print(f"LSTM: {sqnr_db(want, outputs(ours, data)):.2f} dB, TensorFlow {their_db:.2f} dB")
        self.assertEqual(float_ops(ours), [])
        self.assertGreater(sqnr_db(want, outputs(ours, data)), their_db - 1)

        recipe = self.folder / "recipe.json"
        rules = [{"op": "UNIDIRECTIONAL_SEQUENCE_LSTM", "precision": "int8"}]
        recipe.write_text(json.dumps({"version": 1, "mode": "dynamic", "rules": rules}))
        hybrid = self.quantize(model, "--recipe", recipe)
        self.assertEqual(cli("info", self.folder / "out.tflite")["casts"], 0)
        self.assertGreater(sqnr_db(want, outputs(hybrid, data)), their_db - 1)

    def test_sparse_and_float16_weights_are_quantized(self):
        model = CORPUS / "tflite/mediapipe_face_detection_full_range_sparse.tflite"
        content = self.quantize(model, "--random", 2)
        self.assertEqual(float_ops(content), [])
        interpreter(content).invoke()

    def test_a_relu_that_a_range_stood_for_survives_an_edit(self):
        trained = CORPUS / "tflite/gen_qat_digits_per_channel_residual.tflite"
        parsed = parse_model(trained.read_bytes())
        for op in parsed.subgraphs[0].operators:
            if hasattr(op.builtinOptions, "fusedActivationFunction"):
                op.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE
        model = self.folder / "bare.tflite"
        model.write_bytes(pack_model(parsed))
        data = tf_peer.Data(SAMPLES / "digits.npz", model.read_bytes(), 20)
        recipe = self.folder / "recipe.json"
        for precision in ("int16", "float"):
            rules = [{"pattern": "*", "precision": precision}]
            recipe.write_text(json.dumps({"version": 1, "rules": rules}))
            edited = self.quantize(model, "--recipe", recipe)
            self.assertGreater(
                sqnr_db(outputs(model.read_bytes(), data), outputs(edited, data)), 25
            )

    def test_an_edit_of_tensorflows_model_changes_only_what_it_names(self):
        task = next(task for task in TASKS if task.name == "cifar10_resnet8")
        original = (task / "model.tflite").read_bytes()
        data = tf_peer.Data(task / "calib.npz", original, 20)
        theirs = tf_peer.quantized(original, data)
        (self.folder / "theirs.tflite").write_bytes(theirs)
        model = parse_model(theirs)
        graph = model.subgraphs[0]
        convs = [op for op in graph.operators if op_name(model, op) == "CONV_2D"]
        _, weights, bias, result, next_bias = (
            graph.tensors[i].name.decode()
            for i in (*convs[1].inputs, *convs[1].outputs, convs[2].inputs[2])
        )
        edits = [
            ({"precision": "float"}, {weights, bias, result}),
            ({"precision": "int16"}, {bias, result}),
            ({"per_axis": False}, {weights, bias}),
            ({"range": [0, 9]}, {result, next_bias}),
        ]
        before, want = tensors_by_name(theirs), outputs(original, data)
        for choice, touched in edits:
            with self.subTest(choice):
                recipe = self.folder / "recipe.json"
                recipe.write_text(json.dumps({"version": 1, "rules": [{"name": result, **choice}]}))
                edited = self.quantize(self.folder / "theirs.tflite", "--recipe", recipe)
                after = tensors_by_name(edited)
                self.assertEqual({name for name in before if after[name] != before[name]}, touched)
                floor_db = sqnr_db(want, outputs(theirs, data)) - 6
                for resolver in (XNNPACK, OPTIMIZED):
                    self.assertGreater(sqnr_db(want, outputs(edited, data, resolver)), floor_db)
