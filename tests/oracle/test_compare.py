"""`compare` against figures that NumPy works out from TensorFlow's tensors."""

import json
import os
from collections import Counter

import numpy as np
from harness import (
    CORPUS,
    MODELS,
    REFERENCE,
    TASKS,
    OracleTest,
    cli,
    interpreter,
    op_name,
    pack_model,
    parse_model,
    sqnr_db,
    try_cli,
)
from planted_faults import KINDS, plant

# isort: split
import tf_peer

TRIALS = int(os.environ.get("QUANTLENS_TRIALS", 24))
# MLPerf Tiny's own int8 forms of two tasks.
PUBLISHED = {
    "cifar10_resnet8": "mlperf_pretrainedResnet_quant.tflite",
    "vww_mobilenet": "mlperf_vww_96_int8.tflite",
}


def tensors_of(content, data):
    """The real values of each input and result, by index; the first axis is the sample."""
    runner = tf_peer.interpreter(content, reference=True, keep=True)
    graph = parse_model(content).subgraphs[0]
    rows = {int(i): [] for op in graph.operators for i in (*op.outputs, *graph.inputs)}
    for sample in data():
        tf_peer.invoke(runner, sample)
        for index, values in rows.items():
            values.append(runner.get_tensor(index))
    return {index: real(graph.tensors[index], np.stack(row)) for index, row in rows.items()}


def parameters(tensor):
    q = tensor.quantization
    return (float(q.scale[0]), int(q.zeroPoint[0])) if q and q.scale is not None else None


def real(tensor, values):
    scale, zero = parameters(tensor) or (1, 0)
    return (values.astype(np.float64) - zero) * scale


def stored(tensor, values):
    scale, zero = parameters(tensor)
    steps = values.astype(np.float32) / np.float32(scale)
    return np.clip(np.trunc(steps + np.copysign(0.5, steps)) + zero, -128, 127).astype(np.int8)


def run_alone(content, result, operands):
    """Runs just the op that gives `result`, on each sample of `operands`."""
    model = parse_model(content)
    graph = model.subgraphs[0]
    graph.operators = [op for op in graph.operators if result in op.outputs]
    graph.inputs, graph.outputs, model.signatureDefs = list(operands), [result], None
    runner = interpreter(pack_model(model), REFERENCE)
    rows = []
    for sample in zip(*operands.values(), strict=True):
        tf_peer.invoke(runner, list(sample))
        rows.append(runner.get_tensor(result))
    return real(graph.tensors[result], np.stack(rows))


def disguised(content, random):
    """Other names for all tensors, and the ops in another valid order."""
    model = parse_model(content)
    graph = model.subgraphs[0]
    for index, tensor in enumerate(graph.tensors):
        tensor.name = f"t{index}".encode()
    waiting, graph.operators = graph.operators, []
    while waiting:
        missing = {i for op in waiting for i in op.outputs}
        ready = [op for op in waiting if missing.isdisjoint(op.inputs)]
        graph.operators.append(ready[random.integers(len(ready))])
        waiting.remove(graph.operators[-1])
    return pack_model(model)


class CompareTest(OracleTest):
    def prepare(self, task, count):
        """TensorFlow's int8 model of the task, and a file of `count` samples."""
        original = (task / "model.tflite").read_bytes()
        int8 = tf_peer.quantized(original, tf_peer.Data(task / "calib.npz", original, 24))
        samples = self.folder / "samples.npz"
        np.savez(samples, **{key: a[:count] for key, a in np.load(task / "eval.npz").items()})
        return original, int8, samples

    def compare(self, task, content, samples, *options):
        path = self.folder / "int8.tflite"
        path.write_bytes(content)
        models = [task / "model.tflite", path] if task else [path]
        return cli("compare", *models, "--data", samples, *options)

    def test_figures_equal_those_from_tensorflows_tensors(self):
        for task in TASKS:
            with self.subTest(task.name):
                original, int8, samples = self.prepare(task, 2 if "selfie" in task.name else 12)
                data = tf_peer.Data(samples, original, None)
                wanted, got = tensors_of(original, data), tensors_of(int8, data)
                graph, float_graph = (parse_model(m).subgraphs[0] for m in (int8, original))
                float_index = {t.name.decode(): i for i, t in enumerate(float_graph.tensors)}

                report = self.compare(task, disguised(int8, np.random.default_rng(1)), samples)
                self.assertEqual(report["left_out"], [])
                self.assertGreaterEqual(len(report["layers"]), len(graph.operators) - 1)
                for layer in report["layers"]:
                    index = int(layer["name"][1:])
                    want = wanted[float_index[layer["reference_name"]]]
                    self.check_layer(layer, graph.tensors[index], want, got[index])
                self.check_model(
                    report, wanted[float_graph.outputs[0]], got[graph.outputs[0]], data
                )

    def check_layer(self, layer, tensor, want, got):
        if layer["op"] != "QUANTIZE":
            self.assertIn(layer["reference_name"], tensor.name.decode())
        scale, zero = parameters(tensor)
        error = want - got
        outside = (want < (-128.5 - zero) * scale) | (want > (127.5 - zero) * scale)
        figures = {
            "accumulated_rmse_steps": np.sqrt(np.mean(error**2)) / scale,
            "accumulated_max_error": np.abs(error).max(),
            "accumulated_cosine": np.sum(want * got) / np.sqrt(np.sum(want**2) * np.sum(got**2)),
            "clipped_share": outside.mean(),
            "range": [want.min(), want.max()],
        }
        for key, value in figures.items():
            np.testing.assert_allclose(layer[key], value, 2e-3, 1e-4, err_msg=key)
        if layer["accumulated_sqnr_db"] < 100:
            self.assertAlmostEqual(layer["accumulated_sqnr_db"], sqnr_db(want, got), delta=0.01)
        by_channel = want.reshape(-1, want.shape[-1])
        np.testing.assert_allclose(layer["channels"]["max"], by_channel.max(0), 2e-3, 1e-3)

    def check_model(self, report, want, got, data):
        self.assertAlmostEqual(report["output_sqnr_db"], sqnr_db(want, got), delta=0.01)
        by_sample = [sqnr_db(a, b) for a, b in zip(want, got, strict=True)]
        self.assertEqual(report["worst_samples"][0]["index"], np.argmin(by_sample))
        if data.labels is not None:
            classes = [values.reshape(len(values), -1).argmax(1) for values in (want, got)]
            agreement = report["outputs"][0]["top1_agreement"]
            self.assertAlmostEqual(agreement, np.mean(classes[0] == classes[1]), 5)
            self.assertAlmostEqual(report["float_accuracy"], np.mean(classes[0] == data.labels), 5)
            self.assertAlmostEqual(
                report["quantized_accuracy"], np.mean(classes[1] == data.labels), 5
            )

    def test_local_error_is_that_of_each_op_run_alone(self):
        task = CORPUS / "tasks/cifar10_resnet8"
        original, int8, samples = self.prepare(task, 8)
        clean = tensors_of(original, tf_peer.Data(samples, original, None))
        layers = {layer["name"]: layer for layer in self.compare(task, int8, samples)["layers"]}
        model, float_graph = parse_model(int8), parse_model(original).subgraphs[0]
        tensors = model.subgraphs[0].tensors
        float_index = {t.name.decode(): i for i, t in enumerate(float_graph.tensors)}

        def layer_of(index):
            return layers.get(tensors[index].name.decode())

        def partner(index):
            return float_index[layer_of(index)["reference_name"]]

        ops = [op for op in model.subgraphs[0].operators if "QUANTIZE" not in op_name(model, op)]
        self.assertGreater(len(ops), 10)
        for op in ops:
            result = op.outputs[0]
            given = {i: stored(tensors[i], clean[partner(i)]) for i in op.inputs if layer_of(i)}
            rounded = {partner(i): real(tensors[i], values) for i, values in given.items()}
            error = run_alone(original, partner(result), rounded) - run_alone(int8, result, given)
            want = sqnr_db(clean[partner(result)], clean[partner(result)] + error)
            self.assertAlmostEqual(
                min(layer_of(result)["local_sqnr_db"], 99), min(want, 99), delta=0.1
            )

    def test_a_share_of_the_samples_gives_the_same_local_error(self):
        task = CORPUS / "tasks/vww_mobilenet"
        _, int8, samples = self.prepare(task, 200)
        quick, full = (self.compare(task, int8, samples, *o) for o in ([], ["--exhaustive"]))
        gaps = [
            abs(a["local_sqnr_db"] - b["local_sqnr_db"])
            for a, b in zip(quick["layers"], full["layers"], strict=True)
        ]
        print(f"local SQNR from a share of the samples: at most {max(gaps):.2f} dB off")
        self.assertGreater(max(gaps), 0)
        self.assertLess(max(gaps), 0.5)

    def rank_planted_faults(self, task, int8, samples, random):
        """For each fault that costs 3 dB: its kind, and the ops that rank above its layer."""
        sound = {t: self.compare(t, int8, samples)["output_sqnr_db"] for t in (task, None)}
        for trial in range(TRIALS):
            kind = KINDS[trial % len(KINDS)]
            damaged, name = plant(int8, kind, random)
            # The twin has the damaged weights too, so only a float model can show them.
            reference = None if kind != "channel" and trial % 2 else task
            report = self.compare(reference, damaged, samples)
            if report["output_sqnr_db"] <= sound[reference] - 3:
                ranked = sorted(report["layers"], key=lambda layer: layer["worst_local_sqnr_db"])
                place = [layer["name"] for layer in ranked].index(name)
                yield kind, [layer["op"] for layer in ranked[:place]]

    def test_a_planted_fault_ranks_first(self):
        random = np.random.default_rng(4)
        trials = []
        for task in TASKS:
            _, int8, samples = self.prepare(task, 2 if "selfie" in task.name else 16)
            trials += self.rank_planted_faults(task, int8, samples, random)
            if task.name in PUBLISHED:
                published = (CORPUS / "tflite" / PUBLISHED[task.name]).read_bytes()
                trials += self.rank_planted_faults(task, published, samples, random)
        misses = Counter((kind, *above) for kind, above in trials if above)
        print(f"planted faults: {len(trials) - misses.total()} of {len(trials)} rank first", misses)
        self.assertGreater(len(trials), TRIALS)
        self.assertFalse([miss for miss in misses if "AVERAGE_POOL_2D" in miss])
        self.assertLessEqual(misses.total(), 0.05 * len(trials))

    def test_equalised_channels_are_no_error(self):
        equalised = 0
        for name in ("mediapipe_face_detection_short_range", "mediapipe_face_landmark"):
            with self.subTest(name):
                model, tuned = CORPUS / f"tflite/{name}.tflite", self.folder / "tuned.tflite"
                stages = cli("tune", model, "--random", 12, "-o", tuned)["stages"]
                equalised += any(s["kept"] for s in stages if "equal" in s["stage"])
                layers = cli("compare", model, tuned, "--random", 2)["layers"]
                weights = [
                    w for layer in layers for w in layer["weights"] if w["role"] == "weights"
                ]
                self.assertGreater(min(w["sqnr_db"] for w in weights), 15)
        self.assertGreater(equalised, 0)

    def test_every_corpus_model_pairs_with_its_twin(self):
        compared = 0
        reasons = "nothing in it is quantized|it is a custom op|type string|TRANSPOSE_CONV.*shape"
        for model in MODELS:
            with self.subTest(model.name):
                done = try_cli("compare", model, "--random", 2, "--json")
                if done.returncode != 0:
                    self.assertEqual(done.returncode, 2, done.stderr)
                    self.assertRegex(done.stderr, reasons)
                    continue
                compared += 1
                report = json.loads(done.stdout)
                self.assertTrue(report["against_twin"] and report["random_inputs"])
                for op in report["left_out"]:
                    self.assertRegex(op["reason"], "it is a custom op|it depends on")
        self.assertGreater(compared, 30)
