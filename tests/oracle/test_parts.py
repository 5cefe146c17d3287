"""In TensorFlow, a part of a model gives the values that its tensors have in the whole."""

import numpy as np
from executor_checks import tensor_keys
from harness import (
    CORPUS,
    OPTIMIZED,
    OracleTest,
    cli,
    in_child,
    interpreter,
    parse_model,
    schema,
    sqnr_db,
)

# Float, float16, sparse, int8, uint8, int16 and hybrid; then calls, state and repeated names.
MODELS = [
    "tflm_hello_world_float",
    "mediapipe_face_landmark",
    "mediapipe_face_detection_full_range_sparse",
    "mlperf_pretrainedResnet_quant",
    "mlperf_vww_96_int8",
    "coral_mobilenet_v1_0.25_128_quant",
    "gen_resnet8_int16x8",
    "gen_resnet8_hybrid_buffer_offsets",
    "gen_if_two_branches",
    "aeq_simple_composite",
    "tflm_trained_lstm_int8",
    "wakeword_okay_nabu",
    "aeq_duplicated_tensor_names",
]


def random_samples(content):
    random = np.random.default_rng(3)
    keys = tensor_keys(parse_model(content).subgraphs[0])
    return {
        keys[port["index"]]: (
            random.uniform(-1, 1, (3, *port["shape"]))
            * (1 if np.dtype(port["dtype"]).kind == "f" else 100)
        ).astype(port["dtype"])
        for port in interpreter(content, OPTIMIZED).get_input_details()
    }


def all_tensors(content, samples):
    """The inputs and each op's results, by key; the first axis is the sample."""
    graph = parse_model(content).subgraphs[0]
    keys = tensor_keys(graph)
    made = [
        *graph.inputs,
        *(i for op in graph.operators if op.outputs is not None for i in op.outputs),
    ]
    values = {int(i): [] for i in made if graph.tensors[i].type != schema.TensorType.RESOURCE}
    runner = interpreter(content, OPTIMIZED, keep_all=True)
    for sample in range(3):
        for index in graph.inputs:
            runner.set_tensor(index, samples[keys[index]][sample])
        runner.invoke()
        for index, taken in values.items():
            taken.append(runner.get_tensor(index))
    return {keys[index]: np.stack(taken) for index, taken in values.items()}


class PartsTest(OracleTest):
    def check_part(self, model, whole, *options):
        path, inputs = self.folder / "part.tflite", self.folder / "part.npz"
        data = ("--data", self.folder / "samples.npz", "--save-inputs", inputs)
        summary = cli("extract", model, "-o", path, *options, *data)["export"]
        self.assertEqual(summary["errors"], [])
        got = in_child(all_tensors, path.read_bytes(), whole)
        self.assertIsNotNone(got, "TensorFlow does not run it")
        for port in summary["outputs"]:
            np.testing.assert_array_equal(got[port["name"]], whole[port["name"]], port["name"])

        # Ours are the reference kernels' values, which round a little differently.
        saved = dict(np.load(inputs))
        self.assertEqual(list(saved), [port["name"] for port in summary["inputs"]])
        for name, values in saved.items():
            self.assertEqual((values.dtype, values.shape), (whole[name].dtype, whole[name].shape))
            self.assertGreater(sqnr_db(whole[name], values), 15, name)

    def test_corpus(self):
        random = np.random.default_rng(1)
        for name in MODELS:
            model = CORPUS / f"tflite/{name}.tflite"
            samples = in_child(random_samples, model.read_bytes())
            np.savez(self.folder / "samples.npz", **samples)
            whole = in_child(all_tensors, model.read_bytes(), samples)
            listed = cli("info", model, "--ops")["op_list"]
            ops = [op for op in listed if op["graph"] == "main"]
            has_state = any(op["op"] == "ASSIGN_VARIABLE" for op in ops)
            computing = [
                op
                for op in ops
                if op["name"] in whole and op["op"] not in ("DEQUANTIZE", "DENSIFY")
            ]
            cuts = {"all": ("--ops", f"{ops[0]['id']}-{ops[-1]['id']}")}
            if len(computing) > 2:
                first, last = computing[len(computing) // 3], computing[-2]
                cuts["head"] = ("--outputs", last["name"])
                cuts["tail"] = ("--inputs", first["name"])
            # A variable that is read without being written would keep its first value.
            if len(computing) > 2 and not has_state:
                chosen = random.choice(computing, len(computing) // 2, replace=False)
                cuts["scattered"] = ("--ops", ",".join(str(op["id"]) for op in chosen))
            for kind, options in cuts.items():
                with self.subTest(name, cut=kind):
                    self.check_part(model, whole, *options)
