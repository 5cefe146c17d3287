"""Graphs that we have not tuned to: whatever we quantize, TensorFlow Lite runs and gets right."""

import collections

import numpy as np
from harness import (
    MODELS,
    OPTIMIZED,
    XNNPACK,
    OracleTest,
    float_ops,
    in_child,
    interpreter,
    sqnr_db,
    tf,
    try_cli,
)

import tf_peer  # isort: skip

SHAPE = (1, 6, 6, 4)
SAMPLE_COUNT = 12
WEIGHTS = np.random.default_rng(0)


def weights(*shape):
    return WEIGHTS.normal(0, 0.4, shape).astype(np.float32)


def conv(x):
    return tf.nn.conv2d(x, weights(3, 3, 4, 4), 1, "SAME") + weights(4)


def lookup(x):
    return tf.gather(weights(40, 3), tf.cast(tf.round(x[0, 0, 0] * 0 + 3), tf.int32))


# Each keeps the shape, so that they can be combined at random.
UNARY = {
    "conv": conv,
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x, weights(3, 3, 4, 1), [1] * 4, "SAME"),
    "dense": lambda x: tf.nn.relu(tf.tensordot(x, weights(4, 4), 1) + weights(4)),
    "sigmoid": tf.sigmoid,
    "tanh": tf.tanh,
    "softmax": tf.nn.softmax,
    "elu": tf.nn.elu,
    "scale": lambda x: x * 3.0,
    "average": lambda x: tf.nn.avg_pool2d(x, 3, 1, "SAME"),
    "max_pool": lambda x: tf.nn.max_pool2d(x, 2, 1, "SAME"),
    "transpose": lambda x: tf.transpose(x, [0, 2, 1, 3]),
    "reverse": lambda x: tf.reverse(x, [1]),
    "floor_at": lambda x: tf.maximum(x, weights(4)),
    "leaky": lambda x: tf.maximum(x, x * weights(4) ** 2),
    "shift": lambda x: tf.pad(x[:, 1:], [[0, 0], [0, 1], [0, 0], [0, 0]]),
}
BINARY = {
    "add": tf.add,
    "subtract": tf.subtract,
    "multiply": tf.multiply,
    "minimum": tf.minimum,
    "join": lambda a, b: tf.concat([a[..., :2], b[..., 2:]], -1),
    "widen": lambda a, b: tf.nn.conv2d(tf.concat([a, b], -1), weights(1, 1, 8, 4), 1, "SAME"),
}
SINGLES = {
    "abs": tf.abs,
    "arg_max": lambda x: (conv(x), tf.argmax(tf.sort(x) * [1, 0, 0, -9], -1)),
    "batch_matmul": lambda x: tf.matmul(x, x, transpose_b=True),
    "batch_to_space": lambda x: tf.batch_to_space(
        tf.sigmoid(tf.space_to_batch(x, [2, 2], [[0, 2], [2, 0]])), [2, 2], [[0, 0], [0, 0]]
    ),
    "broadcast_to": lambda x: tf.broadcast_to(
        tf.reshape(x, [1, 1, 2, 3, 6, 4]), [2, 2, 2, 3, 6, 4]
    ),
    "clip": lambda x: (tf.clip_by_value(x, -1, 1), tf.clip_by_value(x, 0, 1), tf.nn.relu6(x * 9)),
    "computed_filter": lambda x: tf.nn.conv2d(x, tf.reshape(x + 1, [3, 3, 4, 4]), 1, "SAME"),
    "depth_space": lambda x: (tf.nn.depth_to_space(x, 2), tf.nn.space_to_depth(x, 2)),
    "divide": lambda x: x / (tf.abs(x) + 1),
    "divide_by_constant": lambda x: tf.tanh(x) / (1 + weights(4) ** 2),
    "exp_log": lambda x: tf.math.log(tf.exp(x) + 1),
    "fill": lambda x: tf.fill([3, 2], tf.reduce_max(x)),
    "gather": lambda x: (tf.gather(x, [3, 0], axis=2), tf.gather_nd(x, [[0, 2], [0, 1]])),
    "gelu": tf.nn.gelu,
    "grouped_conv": lambda x: tf.nn.conv2d(x, weights(3, 3, 2, 6), 1, "VALID"),
    "hard_swish": lambda x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "huge_bias": lambda x: tf.nn.conv2d(x, weights(1, 1, 4, 2) * [1, 1e-9], 1, "SAME") + [0.1, 2],
    "infinite_pad": lambda x: tf.nn.max_pool2d(
        tf.pad(conv(x), [[0, 0], [1, 1], [1, 1], [0, 0]], constant_values=-np.inf), 3, 1, "VALID"
    ),
    "infinite_mask": lambda x: tf.nn.softmax(conv(x) + np.float32([0, -np.inf, 0, 0])),
    "l2_normalize": lambda x: tf.nn.l2_normalize(x, -1),
    "leaky_relu": tf.nn.leaky_relu,
    "log_softmax": tf.nn.log_softmax,
    "lookup": lookup,
    "mirror_pad": lambda x: tf.pad(x, [[0, 0], [1, 2], [2, 1], [0, 0]], "REFLECT"),
    "pack": lambda x: tf.stack(tf.unstack(x, axis=3)[1:] + [tf.sigmoid(x[..., 0])]),
    "pad_value": lambda x: tf.pad(x, [[0, 0], [1, 1], [0, 0], [0, 0]], constant_values=5.0),
    "prelu": lambda x: tf.nn.relu(x) + -np.abs(weights(4)) * tf.nn.relu(-x),
    "reduce": lambda x: [f(x, [1, 2]) for f in (tf.reduce_mean, tf.reduce_sum, tf.reduce_min)],
    "resize": lambda x: [tf.image.resize(x, [9, 4], how) for how in ("bilinear", "nearest")],
    "rsqrt": lambda x: tf.math.rsqrt(tf.abs(x) + 0.5),
    "same_output_twice": lambda x: [tf.tanh(x)] * 2,
    "select": lambda x: (tf.where(weights(4) > 0, x, x * 2), tf.where(weights(*SHAPE) > 0, x, -x)),
    "split": lambda x: (tf.split(x, 2, 1)[1], tf.split(x, [1, 3], 3)[0]),
    "squared_difference": lambda x: tf.math.squared_difference(x, conv(x)),
    "tile": lambda x: tf.tile(x, [1, 2, 1, 2]),
    "top_k": lambda x: tf.math.top_k(x, 2).values,
    "transpose_conv": lambda x: tf.nn.relu(
        tf.nn.conv2d_transpose(x, weights(3, 3, 5, 4), [1, 12, 12, 5], 2) + weights(5)
    ),
    "zero_sum": lambda x: (x * 900 + x * -900) + conv(x),
    "zero_difference": lambda x: (x * 900 - x * 30 * 30) + conv(x),
}


def random_graph(seed):
    def graph(x):
        random = np.random.default_rng(seed)
        values = [x]
        for _ in range(10):
            table = BINARY if len(values) > 1 and random.random() < 0.4 else UNARY
            operands = random.permutation(len(values))[: 1 + (table is BINARY)]
            values.append(table[random.choice(list(table))](*(values[i] for i in operands)))
        return values[-3:]

    return graph


def convert(graph):
    function = tf.function(graph, autograph=False).get_concrete_function(tf.TensorSpec(SHAPE))
    return tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module()).convert()


def outputs(content, resolver, samples):
    """One array for each output, over all samples."""
    runner = interpreter(content, resolver)
    rows = []
    for sample in samples:
        tf_peer.invoke(runner, sample)
        rows.append([runner.get_tensor(port["index"]) for port in runner.get_output_details()])
    return [np.concatenate(column, axis=None) for column in zip(*rows, strict=True)]


def worst_sqnr(want, got):
    pairs = [(a, b) for a, b in zip(want, got, strict=True) if a.dtype.kind == "f" and a.any()]
    return min((sqnr_db(a, b) for a, b in pairs), default=np.inf)


def tensorflows_result(content, samples, want):
    quantized = tf_peer.quantized(content, lambda: iter(samples))
    return float_ops(quantized), worst_sqnr(want, outputs(quantized, OPTIMIZED, samples))


def write_samples(folder, content, count=SAMPLE_COUNT):
    random = np.random.default_rng(2)
    arrays = {
        port["name"]: (
            random.uniform(-2, 2, (count, *port["shape"])) * (np.dtype(port["dtype"]).kind == "f")
        ).astype(port["dtype"])
        for port in interpreter(content, OPTIMIZED).get_input_details()
    }
    np.savez(folder / "samples.npz", **arrays)
    return [list(sample) for sample in zip(*arrays.values(), strict=True)]


class QuantizedGraphsTest(OracleTest):
    def check(self, content, samples, floor_db=30):
        """It runs, and is as exact as TensorFlow's or above `floor_db`. Returns its SQNR."""
        quantized = (self.folder / "int8.tflite").read_bytes()
        want = outputs(content, OPTIMIZED, samples)
        their_floats, their_db = in_child(tensorflows_result, content, samples, want) or ([], -99)
        scores = []
        for resolver in (XNNPACK, OPTIMIZED):
            got = in_child(outputs, quantized, resolver, samples)
            self.assertIsNotNone(got, f"it does not run with {resolver}")
            scores.append(worst_sqnr(want, got))
        if min(scores) <= floor_db:
            # Where a model has integer ops already, XNNPACK rounds them its own way.
            own_want, got = (in_child(outputs, m, XNNPACK, samples) for m in (content, quantized))
            if own_want and got:
                scores[0] = max(scores[0], worst_sqnr(own_want, got))
        self.assertGreater(min(scores), min(floor_db, their_db - 3))
        if their_db > 15:
            extra = collections.Counter(float_ops(quantized)) - collections.Counter(their_floats)
            # TensorFlow quantizes a mask of minus infinity, which is right only while unused.
            extra.pop("SELECT_V2", None)
            self.assertFalse(extra, "these are int8 in TensorFlow's model")
        return min(scores)

    def quantize(self, model):
        options = ["--data", self.folder / "samples.npz", "-o", self.folder / "int8.tflite"]
        return try_cli("quantize", model, *options)

    def quantize_and_check(self, graph):
        content = convert(graph)
        samples = write_samples(self.folder, content)
        (self.folder / "float.tflite").write_bytes(content)
        done = self.quantize(self.folder / "float.tflite")
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.check(content, samples)

    def test_each_kind_of_op(self):
        for name, graph in {**UNARY, **SINGLES}.items():
            with self.subTest(name):
                self.assertGreater(self.quantize_and_check(graph), 20)

    def test_random_graphs(self):
        for seed in range(40):
            with self.subTest(seed):
                self.assertGreater(self.quantize_and_check(random_graph(seed)), 15)

    def test_corpus(self):
        quantized = 0
        for path in MODELS:
            content = path.read_bytes()
            samples = in_child(write_samples, self.folder, content)
            if not samples:
                continue
            with self.subTest(path.name):
                done = self.quantize(path)
                if done.returncode != 0:
                    self.assertEqual(
                        (done.returncode, done.stderr.count("\n")), (2, 1), done.stderr
                    )
                elif in_child(outputs, content, XNNPACK, samples[:1]):
                    # Integer inputs are all zero here, and TensorFlow fits a table to that one row.
                    has_indices = any(array.dtype.kind != "f" for array in samples[0])
                    self.check(content, samples, floor_db=20 if has_indices else 30)
                    quantized += 1
        self.assertGreater(quantized, 40)
