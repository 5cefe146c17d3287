"""TensorFlow graphs, exported as .tflite, compute what TensorFlow computes."""

import harness
import keras
import numpy as np
import tensorflow as tf
from harness import CORPUS, ROOT, cli, try_cli
from tensorflow_cases import CASES, fake_quant, per_channel, weights

GRAPHS = CORPUS / "tf"
TOLERANCE = 1e-4
v1 = tf.compat.v1
layers = keras.layers


def run_tflite(content, inputs, resolver=harness.XNNPACK):
    runner = tf.lite.Interpreter(model_content=content, experimental_op_resolver_type=resolver)
    ports = list(zip(runner.get_input_details(), inputs, strict=True))
    for port, values in ports:
        runner.resize_tensor_input(port["index"], values.shape)
    runner.allocate_tensors()
    for port, values in ports:
        runner.set_tensor(port["index"], values)
    runner.invoke()
    return [runner.get_tensor(port["index"]) for port in runner.get_output_details()]


def run_samples(content, samples):
    return np.concatenate([run_tflite(content, [sample[None]])[0] for sample in samples])


def run_graph(path, source, target, samples):
    """One sample at a time, as some of the graphs have a batch of one."""
    with tf.Graph().as_default(), v1.Session() as session:
        v1.import_graph_def(v1.GraphDef.FromString(path.read_bytes()), name="")
        return np.concatenate(
            [session.run(f"{target}:0", {f"{source}:0": sample[None]}) for sample in samples]
        )


def operators(content):
    model = harness.parse_model(content)
    return sorted(harness.op_name(model, op) for op in model.subgraphs[0].operators)


def task_samples(task, count, part="eval"):
    return np.load(CORPUS / "tasks" / task / f"{part}.npz")["x"][:count]


def digits():
    return np.load(ROOT / "resources/samples/digits.npz")["x"].reshape(-1, 8, 8, 1)


class GraphTest(harness.OracleTest):
    def export(self, model, *options, command="convert", flex=()):
        output = self.folder / "model.tflite"
        report = cli(command, model, "-o", output, *options)
        self.assertEqual(sorted(report["flex_ops"]), sorted(f"Flex{op}" for op in flex))
        return output.read_bytes()

    def assert_close(self, got, want):
        self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype))
        if np.issubdtype(want.dtype, np.floating):
            np.testing.assert_allclose(got, want, rtol=TOLERANCE, atol=TOLERANCE)
        else:
            np.testing.assert_array_equal(got, want)

    def assert_same_classes(self, got, want, share):
        self.assertGreaterEqual(np.mean(got.argmax(-1) == want.argmax(-1)), share)


class CorpusTest(GraphTest):
    def test_every_graph_opens_and_draws(self):
        for path in sorted(GRAPHS.iterdir()):
            with self.subTest(path.name):
                self.assertTrue(cli("info", path)["outputs"])
                cli("render", path, "-o", self.folder / "graph.svg")

    def test_trained_ranges_give_integer_models_without_samples(self):
        for path in sorted(GRAPHS.glob("gen_qat_*.pb")):
            with self.subTest(path.name):
                content = self.export(path, command="quantize")
                self.assertEqual(harness.float_ops(content), [])
                self.assertEqual(operators(content).count("QUANTIZE"), 1)
                want = run_graph(path, "input", "output", digits())
                self.assert_same_classes(run_samples(content, digits()), want, 0.98)
                self.assert_same_classes(run_samples(self.export(path), digits()), want, 0.98)

    def test_only_ops_without_a_builtin_go_to_flex(self):
        path = GRAPHS / "gen_no_builtin_erf_asinh.pb"
        content = self.export(path, flex=("Asinh", "Erf"))
        samples = digits()[:20]
        self.assert_close(
            run_samples(content, samples), run_graph(path, "input", "output", samples)
        )

    def test_either_flex_mode_exports_and_runs(self):
        path = GRAPHS / "gen_no_builtin_erf_asinh.pb"
        samples = digits()[:5]
        want = run_graph(path, "input", "output", samples)
        for mode, more in (("DEFAULT", ("Reshape", "Softmax")), ("LEGACY_INTEGER", ())):
            with self.subTest(mode):
                passes = f"quant-raise-flex-fallback{{mode={mode}}}"
                content = self.export(path, "--passes", passes, flex=("Asinh", "Erf", *more))
                self.assert_close(run_samples(content, samples), want)

    def test_frozen_resnet(self):
        path = GRAPHS / "mlperf_resnet8_frozen.pb"
        model = cli("info", path)
        content = self.export(path)
        self.assertEqual(operators(content).count("ADD"), 3)
        self.assertNotIn("MUL", operators(content))
        samples = task_samples("cifar10_resnet8", 20)
        want = run_graph(path, model["inputs"][0]["name"], model["outputs"][0]["name"], samples)
        self.assert_close(run_samples(content, samples), want)

    def test_saved_model(self):
        samples = task_samples("kws_dscnn", 20)
        with tf.Graph().as_default(), v1.Session() as session:
            v1.saved_model.load(session, ["serve"], str(GRAPHS / "kws_ref_model"))
            want = session.run("StatefulPartitionedCall:0", {"serving_default_input_1:0": samples})
        content = self.export(GRAPHS / "kws_ref_model")
        runner = tf.lite.Interpreter(model_content=content).get_signature_runner("serving_default")
        self.assert_close(runner(input_1=samples)["dense"], want)

    def test_networks_behind_an_audio_front_end(self):
        for name in ("cnn_s", "dnn_s", "ds_cnn_s"):
            with self.subTest(name):
                path = GRAPHS / f"arm_kws_{name}.pb"
                content = self.export(path, "--inputs", "Mfcc", "--outputs", "labels_softmax")
                frames = harness.interpreter(content).get_input_details()[0]["shape"][1]
                samples = task_samples("kws_dscnn", 20)[:, :frames, :, 0]
                want = run_graph(path, "Mfcc", "labels_softmax", samples)
                self.assert_close(run_samples(content, samples), want)

    def test_a_part_of_a_graph_quantizes(self):
        path = GRAPHS / "arm_kws_ds_cnn_s.pb"
        np.save(self.folder / "x.npy", task_samples("kws_dscnn", 100, "calib")[..., 0])
        options = ("--inputs", "Mfcc", "--data", self.folder / "x.npy")
        content = self.export(path, *options, command="quantize")
        self.assertEqual(harness.float_ops(content), [])
        samples = task_samples("kws_dscnn", 100)[..., 0]
        want = run_graph(path, "Mfcc", "labels_softmax", samples)
        self.assert_same_classes(run_samples(content, samples), want, 0.9)

    def test_export_names_the_old_control_flow(self):
        for name in ("arm_kws_basic_lstm_s.pb", "arm_kws_gru_s.pb", "litert_control_flow_v1"):
            with self.subTest(name):
                done = try_cli("convert", GRAPHS / name, "-o", self.folder / "model.tflite")
                self.assertEqual(done.returncode, 2)
                self.assertRegex(
                    done.stderr, r"(Enter|Merge|TensorArrayV3) '.*TensorFlow 1 control"
                )


class SmallGraphTest(GraphTest):
    def write_graph(self, build, shapes, inputs, reference=None):
        """The arguments that open the graph, and what TensorFlow gives for `inputs`."""
        with tf.Graph().as_default() as graph:
            ports = [v1.placeholder(tf.float32, shape) for shape in shapes]
            outputs = tf.nest.flatten(build(*ports))
            (self.folder / "graph.pb").write_bytes(graph.as_graph_def().SerializeToString())
            wanted = tf.nest.flatten(reference(*ports)) if reference else outputs
            with v1.Session() as session:
                values = session.run(wanted, dict(zip(ports, inputs, strict=True)))
        first, last = (",".join(tensor.name for tensor in group) for group in (ports, outputs))
        return (self.folder / "graph.pb", "--inputs", first, "--outputs", last), values

    def check(self, case, shapes):
        rng = np.random.default_rng(1)
        inputs = [rng.normal(size=shape).astype(np.float32) for shape in case.shapes]
        model, values = self.write_graph(case.build, shapes, inputs, case.reference)
        content = self.export(*model, flex=case.flex)
        if case.ops:
            self.assertEqual(operators(content), case.ops.split())
        stated = harness.parse_model(content).subgraphs[0]
        for resolver in (harness.XNNPACK, harness.OPTIMIZED):
            results = run_tflite(content, inputs, resolver)
            for got, want, index in zip(results, values, stated.outputs, strict=True):
                self.assert_close(got, np.asarray(want))
                self.assert_shape_is_true(stated.tensors[index], got.shape)

    def assert_shape_is_true(self, tensor, shape):
        stated = tensor.shape if tensor.shapeSignature is None else tensor.shapeSignature
        if tensor.hasRank:
            for size, real in zip(stated, shape, strict=True):
                self.assertIn(size, (-1, real))

    def test_fixed_shapes(self):
        for name, case in CASES.items():
            with self.subTest(name):
                self.check(case, case.shapes)

    def test_open_batch_size(self):
        for name, case in CASES.items():
            if case.any_batch:
                with self.subTest(name):
                    self.check(case, [(None, *shape[1:]) for shape in case.shapes])

    def test_unusual_trained_ranges_quantize_without_samples(self):
        def network(x):
            x = fake_quant(x, -2.0, 2.5)
            lopsided = fake_quant(weights(3, 3, 4, 6), -0.9, 1.4)
            x = fake_quant(tf.nn.relu(tf.nn.conv2d(x, lopsided, 1, "SAME")), 0.0, 7.0, num_bits=5)
            x = tf.nn.conv2d(x, per_channel(weights(1, 1, 6, 5), 5, num_bits=3), 1, "SAME")
            return fake_quant(x * weights(5) + 1, -9.0, 8.0)

        inputs = [np.random.default_rng(2).normal(size=(2, 7, 6, 4)).astype(np.float32)]
        model, (want,) = self.write_graph(network, [inputs[0].shape], inputs)
        content = self.export(*model, command="quantize")
        self.assertEqual(harness.float_ops(content), [])
        self.assertEqual(operators(content).count("QUANTIZE"), 1)
        self.assertGreater(harness.sqnr_db(want, run_tflite(content, inputs)[0]), 20)


def convolutional(x):
    x = layers.Conv2D(8, 3, strides=2, padding="same", use_bias=False)(x)
    x = skip = layers.ReLU(6.0)(layers.BatchNormalization()(x))
    x = layers.SeparableConv2D(8, 3, padding="same", dilation_rate=2, activation="hard_swish")(x)
    x = layers.Conv2DTranspose(4, 2, strides=2, activation="relu")(layers.Dropout(0.5)(x + skip))
    x = layers.GlobalAveragePooling2D()(layers.UpSampling2D()(x))
    return layers.Dense(3, activation="softmax")(x)


def transformer(x):
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x))
    x = layers.Conv1D(6, 3, padding="causal", dilation_rate=2)(layers.Dense(8, "gelu")(x))
    return layers.Dense(3)(layers.Flatten()(x))


def recurrent(x):
    return layers.GRU(3)(layers.Bidirectional(layers.LSTM(4, return_sequences=True))(x))


class Accumulator(tf.Module):
    def __init__(self):
        self.total = tf.Variable([1.0, 2.0])
        self.table = tf.Variable(weights(5, 2))

    @tf.function(input_signature=[tf.TensorSpec([2], name="step")])
    def add(self, step):
        self.total.assign_add(step * self.table[0])
        return {"total": self.total + 0}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.int32, name="rows")])
    def look_up(self, rows):
        return {"rows": tf.gather(self.table, rows), "total": self.total * 2}


class SavedModelTest(GraphTest):
    def test_keras_models(self):
        keras.utils.set_random_seed(3)
        rng = np.random.default_rng(3)
        for build, shape in (
            (convolutional, (8, 8, 3)),
            (transformer, (5, 6)),
            (recurrent, (5, 6)),
        ):
            with self.subTest(build.__name__):
                source = keras.Input(shape)
                model = keras.Model(source, build(source))
                for variable in model.weights:
                    if "seed" not in variable.name:
                        variable.assign_add(rng.uniform(0, 0.2, variable.shape))
                path = self.folder / build.__name__
                model.export(path, verbose=False)
                samples = rng.normal(size=(8, *shape)).astype(np.float32)
                want = model(samples).numpy()
                self.assert_close(run_tflite(self.export(path), [samples])[0], want)

                np.save(self.folder / "x.npy", samples)
                content = self.export(path, "--data", self.folder / "x.npy", command="quantize")
                self.assertGreater(harness.sqnr_db(want, run_samples(content, samples)), 15)

    def test_signatures_and_written_variables(self):
        module = Accumulator()
        path = self.folder / "saved"
        tf.saved_model.save(module, path, {"add": module.add, "look_up": module.look_up})

        content = self.export(path, "--signature", "look_up")
        self.assertEqual(operators(content), ["GATHER"])
        rows = np.array([4, 0, 4], np.int32)
        got = tf.lite.Interpreter(model_content=content).get_signature_runner("look_up")(rows=rows)
        for name, want in module.look_up(rows).items():
            self.assert_close(got[name], want.numpy())

        content = self.export(path, "--signature", "add")
        add = tf.lite.Interpreter(model_content=content).get_signature_runner("add")
        for step in np.array([[1, 2], [3, -4], [5, 6]], np.float32):
            self.assert_close(add(step=step)["total"], module.add(step)["total"].numpy())

    def test_tensorflow_1_variables(self):
        samples = np.random.default_rng(4).normal(size=(3, 5)).astype(np.float32)
        for is_resource in (False, True):
            with self.subTest(is_resource), tf.Graph().as_default(), v1.Session() as session:
                x = v1.placeholder(tf.float32, (None, 5))
                kernel = v1.Variable(weights(5, 2), use_resource=is_resource)
                y = x @ kernel + v1.Variable(weights(2), use_resource=is_resource)
                session.run(v1.global_variables_initializer())
                session.run(kernel.assign(kernel * 3))
                path = self.folder / f"saved_{is_resource}"
                v1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y})
                content = self.export(path / "saved_model.pb")
                self.assertEqual(operators(content), ["FULLY_CONNECTED"])
                self.assert_close(run_tflite(content, [samples])[0], session.run(y, {x: samples}))
