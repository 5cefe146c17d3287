"""Small TensorFlow graphs that between them hold every op that lowers to builtins."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

raw = tf.raw_ops
IMAGE = (2, 7, 6, 4)
MATRIX = (3, 5)
CUBE = (3, 4, 5)


@dataclass
class Case:
    build: Callable
    shapes: tuple
    # Exactly the operators that the file must hold, where fusion is the point.
    ops: str = ""
    # The same for the Flex ops, which the other cases may not have.
    flex: tuple = ()
    # Whether it also works when the size of each input's first axis is left open.
    any_batch: bool = True
    # TensorFlow has no CPU kernel for some NCHW ops; this gives their results another way.
    reference: Callable | None = None


def case(build, *shapes, **details):
    return Case(build, shapes or (MATRIX,), **details)


def weights(*shape):
    """The same values whenever the same shape is asked for."""
    return tf.constant(np.random.default_rng(shape).normal(0, 0.5, shape), tf.float32)


def positive(x):
    return tf.abs(x) + 0.5


def whole(x):
    return tf.cast(x * 5, tf.int32)


def conv(x, channels=5, **options):
    options = {"strides": 1, "padding": "SAME"} | options
    return tf.nn.conv2d(x, weights(3, 2, 4, channels), **options)


def batch_norm(x, channels, training=False, **options):
    scale, offset = weights(channels), weights(channels, 1)[:, 0]
    mean, variance = (None, None) if training else (offset * 2, positive(scale))
    return tf.compat.v1.nn.fused_batch_norm(
        x, scale, offset, mean, variance, is_training=training, **options
    )[0]


def residual_block(x, layout):
    strides = [1, 1, 2, 1] if layout == "NCHW" else [1, 2, 1, 1]
    first = tf.nn.bias_add(conv(x, 4, strides=strides, data_format=layout), weights(4), layout)
    first = tf.nn.relu(batch_norm(first, 4, data_format=layout))
    second = tf.nn.relu6(conv(first, 4, data_format=layout) + first)
    both = tf.concat([first, second], 1 if layout == "NCHW" else 3)
    return tf.nn.max_pool2d(both, 2, 1, "VALID", layout)


def nchw(build, **details):
    def reference(x):
        return tf.transpose(build(tf.transpose(x, [0, 2, 3, 1]), "NHWC"), [0, 3, 1, 2])

    return case(lambda x: build(x, "NCHW"), (2, 4, 7, 6), reference=reference, **details)


def count_up(x):
    def step(index, total):
        return index + 1, tf.tanh(tf.matmul(total, weights(5, 5)) + x)

    return tf.while_loop(lambda index, _: index < 3, step, (0, x))[1]


def scan_rows(x):
    return tf.scan(lambda total, row: tf.tanh(total + row), tf.transpose(x, [1, 0, 2]))


def frozen_dropout(x):
    """TensorFlow 1 control flow, on a flag that is never fed."""
    training = tf.compat.v1.placeholder_with_default(False, ())
    off, on = raw.Switch(data=x, pred=training)
    return raw.Merge(inputs=[tf.nn.dropout(on, 0.5), tf.identity(off)])[0] + 1


def boxes(x):
    corner = tf.abs(x[:, :2])
    return tf.concat([corner, corner + positive(x[:, 2:4])], 1)


def fake_quant(x, low=-1.0, high=1.3, **options):
    return tf.quantization.fake_quant_with_min_max_vars(x, low, high, **options)


def per_channel(x, channels, **options):
    reach = positive(weights(channels))
    return tf.quantization.fake_quant_with_min_max_vars_per_channel(x, -reach, reach, **options)


def trained_conv_with_batch_norm(x):
    kernel = fake_quant(weights(3, 3, 4, 5), -1.0, 1.0, narrow_range=True)
    return batch_norm(tf.nn.conv2d(x, kernel, 1, "SAME"), 5)


def trained_depthwise(x):
    flat = per_channel(weights(3, 3, 8), 8, narrow_range=True, num_bits=5)
    return tf.nn.depthwise_conv2d(x, tf.reshape(flat, (3, 3, 4, 2)), [1] * 4, "SAME")


UNARY = "abs ceil cos exp expm1 floor negative rint round sigmoid sign sin square tan tanh"
ACTIVATIONS = "elu leaky_relu log_softmax relu relu6 selu softmax softplus softsign"
BINARY = "add subtract multiply maximum minimum squared_difference greater greater_equal less"
BINARY += " less_equal equal not_equal"
DIVISIONS = "divide floordiv floormod divide_no_nan"
REDUCTIONS = "max mean min prod sum"
EQUATIONS = {
    "abc,cd->abd": ((2, 3, 4), (4, 5)),
    "abc,cde->abde": ((2, 3, 4), (4, 5, 2)),
    "abcd,cde->abe": ((2, 3, 4, 5), (4, 5, 2)),
    "aecd,abcd->acbe": ((2, 3, 4, 5), (2, 6, 4, 5)),
    "...ij,...jk->...ik": ((2, 3, 4, 5), (2, 1, 5, 2)),
    "ab,cd->dabc": ((2, 3), (4, 2)),
    "abx,ab->a": ((2, 3, 4), (2, 3)),
}

CASES = {
    **{name: case(getattr(tf.math, name)) for name in UNARY.split()},
    **{name: case(getattr(tf.nn, name)) for name in ACTIVATIONS.split()},
    **{
        name: case(lambda x, name=name: getattr(tf.math, name)(positive(x)))
        for name in ("log", "log1p", "reciprocal", "rsqrt", "sqrt")
    },
    **{name: case(getattr(tf.math, name), CUBE, (3, 1, 5)) for name in BINARY.split()},
    **{
        name: case(lambda x, name=name: getattr(tf.math, name)(x, positive(weights(5))))
        for name in DIVISIONS.split()
    },
    **{
        f"reduce_{name}": case(
            lambda x, name=name: [
                getattr(tf, f"reduce_{name}")(x, axes, keeps)
                for axes, keeps in ((1, True), ([0, -1], False), (None, False))
            ],
            CUBE,
        )
        for name in REDUCTIONS.split()
    },
    **{
        f"unsorted_segment_{name}": case(
            lambda x, name=name: getattr(tf.math, f"unsorted_segment_{name}")(x, [1, 0, 1], 2),
            any_batch=False,
        )
        for name in ("max", "min", "prod", "sum")
    },
    **{
        f"einsum {equation}": case(lambda a, b, e=equation: tf.einsum(e, a, b), *shapes)
        for equation, shapes in EQUATIONS.items()
    },
    **{
        f"einsum {equation} of weights": case(
            lambda a, e=equation, shape=shapes[1]: tf.einsum(e, a, weights(*shape)), shapes[0]
        )
        for equation, shapes in EQUATIONS.items()
    },
    "einsum of one": case(lambda x: tf.einsum("abc->ca", x), CUBE),
    "pow": case(lambda x, y: positive(x) ** y, MATRIX, MATRIX),
    "atan2": case(tf.atan2, MATRIX, MATRIX),
    "add_n": case(lambda x, y: tf.add_n([x, y, x]), MATRIX, MATRIX),
    "squared difference of rank 5": case(tf.math.squared_difference, (2, 2, *CUBE), (2, 1, *CUBE)),
    "logic": case(lambda x: [~(x > 0) | (x > 1) & (x < 2), tf.reduce_any(x > 1, 1)]),
    "reduce_all": case(lambda x: tf.reduce_all(x > -1, 1)),
    "integers": case(lambda x: [whole(x) // 2, whole(x) % 3, tf.truncatediv(whole(x), 2)]),
    "bits": case(lambda x: tf.bitwise.right_shift(tf.bitwise.bitwise_xor(whole(x), 5), 1)),
    "bitcast": case(lambda x: tf.bitcast(x, tf.int32)),
    "casts": case(lambda x: tf.cast(tf.cast(tf.cast(positive(x), tf.uint8), tf.int64), tf.float32)),
    "select": case(lambda x: [tf.where(x > 0, x, 2.0), tf.compat.v1.where(x[:, 0] > 0, x, -x)]),
    "where": case(lambda x: tf.where(x > 0)),
    "arg": case(lambda x: [tf.argmax(x, 1), tf.argmin(x, 0, tf.int32)]),
    "cumsum": case(lambda x: tf.cumsum(x, 1, exclusive=True, reverse=True)),
    "segment_sum": case(lambda x: tf.math.segment_sum(x, [0, 0, 1]), any_batch=False),
    "top_k": case(lambda x: list(tf.math.top_k(x, 2))),
    "unique": case(lambda x: list(tf.unique(whole(tf.reshape(x, [-1]))))),
    "bucketize": case(lambda x: raw.Bucketize(input=x, boundaries=[-1.0, 0.5])),
    "lrn": case(lambda x: tf.nn.lrn(x, 2, 1.5, 0.3, 0.6), IMAGE),
    "fourier": case(lambda x: tf.abs(tf.signal.rfft(x, [8])), (3, 8)),
    "fourier 2d": case(
        lambda x: [part(tf.signal.rfft2d(x)) for part in (tf.math.real, tf.math.imag)], (2, 4, 8)
    ),
    "suppression": case(lambda x: tf.image.non_max_suppression(boxes(x), x[:, 4], 9, 0.1), (9, 5)),
    "soft suppression": case(
        lambda x: list(tf.image.non_max_suppression_with_scores(boxes(x), x[:, 4], 4, 0.3)), (9, 5)
    ),
    # Movement.
    "shapes": case(lambda x: [tf.shape(x), tf.size(x), raw.Rank(input=x), *tf.shape_n([x, x])]),
    "broadcast": case(
        lambda x: tf.broadcast_to(x, tf.broadcast_dynamic_shape(tf.shape(x), [2, 1, 1]))
    ),
    "computed reshape": case(lambda x: tf.reshape(x, [tf.shape(x)[0], 20]), CUBE, ops="RESHAPE"),
    "expand and squeeze": case(lambda x: tf.squeeze(tf.sin(x[:, None, :, None]), [1])),
    "transpose": case(lambda x: tf.transpose(x, tf.constant([2, 0, 1], tf.int64)), CUBE),
    "concat": case(lambda x: [tf.concat([x, -x], -1), raw.Concat(concat_dim=0, values=[x, x])]),
    "stack": case(lambda x: tf.stack(tf.unstack(x, axis=1)[::-1], -1), CUBE),
    "split": case(lambda x: [*tf.split(x, 2, 1), *tf.split(x, [1, -1, 2], 2)], CUBE),
    "slice": case(lambda x: tf.slice(x, [0, 1, 2], [-1, 2, -1]), CUBE),
    "strided slices": case(
        lambda x: [x[:, ::-2], x[..., 1], x[0, None, 1:-1], x[:, -1, ..., None], x[1:, 3:0:-1, :9]],
        CUBE,
    ),
    "gather": case(
        lambda x: [tf.gather(x, [[2, 0]], axis=-1), raw.Gather(params=x, indices=[0, 0])], CUBE
    ),
    "batched gather": case(lambda x: tf.gather(x, tf.argmax(x, 1), batch_dims=1), CUBE),
    "embedding": case(lambda x: tf.gather(weights(9, 4), whole(x) % 9)),
    "gather_nd": case(lambda x: tf.gather_nd(x, [[0, 1], [0, 3]]), CUBE),
    "scatter_nd": case(lambda x: tf.scatter_nd([[3], [0], [1]], x, [4, 5]), any_batch=False),
    "sparse_to_dense": case(
        lambda x: raw.SparseToDense(
            sparse_indices=[0, 2, 3, 5, 7], output_shape=[9], sparse_values=x[0], default_value=0.5
        )
    ),
    "pads": case(
        lambda x: [
            tf.pad(x, [[0, 0], [1, 2]], mode, constant_values=value)
            for mode, value in (("CONSTANT", 0), ("CONSTANT", 3), ("REFLECT", 0), ("SYMMETRIC", 0))
        ]
    ),
    "tile": case(lambda x: tf.tile(x, [2, 3])),
    "reverse": case(lambda x: tf.reverse(x, [0, -1]), CUBE),
    "reverse_sequence": case(lambda x: tf.reverse_sequence(x, [2, 5, 1], 1, 0), any_batch=False),
    "depth and space": case(
        lambda x: tf.nn.space_to_depth(tf.sin(tf.nn.depth_to_space(x, 2)), 2), IMAGE
    ),
    "batch and space": case(
        lambda x: tf.batch_to_space(
            tf.sin(tf.space_to_batch(x, [2, 3], [[1, 0], [0, 0]])), [2, 3], [[0, 1], [1, 1]]
        ),
        IMAGE,
    ),
    "resize": case(
        lambda x: [
            tf.image.resize(x, tf.shape(x)[1:3] * 2, "nearest"),
            tf.image.resize(x, (5, 9)),
            tf.compat.v1.image.resize_bilinear(x, (5, 9), align_corners=True),
        ],
        IMAGE,
    ),
    "diagonals": case(lambda x: tf.linalg.set_diag(tf.linalg.diag(x) + 1, -x)),
    "generators": case(
        lambda x: [tf.fill(tf.shape(x), 2.0) + raw.OnesLike(x=x), raw.ZerosLike(x=x)]
    ),
    "range": case(lambda x: tf.range(1, tf.shape(x)[0] + 9, 2)),
    "one_hot": case(lambda x: tf.one_hot(tf.argmax(x, 1), 5, axis=0)),
    "random": case(
        lambda x: [
            tf.random.uniform(tf.shape(x)) < 1,
            tf.random.normal(tf.shape(x)) < 99,
            tf.random.categorical(x, 4) < 5,
        ]
    ),
    # Layers, and what fuses into them.
    "conv": case(
        lambda x: tf.nn.relu(tf.nn.bias_add(conv(x, strides=[2, 1]), weights(5))),
        IMAGE,
        ops="CONV_2D",
    ),
    "conv with batch norm": case(
        lambda x: tf.minimum(tf.nn.relu(batch_norm(conv(x) + weights(1, 1, 1, 5), 5)), 6.0),
        IMAGE,
        ops="CONV_2D",
    ),
    "conv with arithmetic": case(
        lambda x: tf.clip_by_value((2 * conv(x) - weights(5)) / positive(weights(5)), -1, 1),
        IMAGE,
        ops="CONV_2D",
    ),
    "conv with a bias for each pixel": case(
        lambda x: conv(x) + weights(6, 5), IMAGE, ops="ADD CONV_2D"
    ),
    "conv with two users": case(
        lambda x: (lambda y: [y * weights(5), tf.nn.relu(y)])(conv(x)),
        IMAGE,
        ops="CONV_2D MUL RELU",
    ),
    "explicit padding": case(
        lambda x: conv(x, padding=[[0, 0], [2, 0], [1, 3], [0, 0]]), IMAGE, ops="CONV_2D PAD"
    ),
    "dilated conv": case(lambda x: conv(x, dilations=[2, 3]), IMAGE, ops="CONV_2D"),
    "atrous conv": case(
        lambda x: tf.nn.relu(tf.nn.atrous_conv2d(x, weights(3, 3, 4, 2), 2, "SAME") + weights(2)),
        IMAGE,
        ops="CONV_2D",
    ),
    "atrous depthwise": case(
        lambda x: tf.nn.depthwise_conv2d(x, weights(2, 2, 4, 1), [1] * 4, "VALID", None, [3, 2]),
        IMAGE,
        ops="DEPTHWISE_CONV_2D",
    ),
    "grouped conv": case(lambda x: tf.nn.conv2d(x, weights(3, 3, 2, 6), 1, "VALID"), IMAGE),
    "conv of two inputs": case(
        lambda x, y: tf.nn.conv2d(x, y, 1, "SAME"), IMAGE, (2, 2, 4, 3), any_batch=False
    ),
    "conv1d": case(
        lambda x: tf.nn.relu(tf.nn.conv1d(x, weights(3, 5, 2), 1, "SAME") + weights(2)),
        CUBE,
        ops="CONV_2D EXPAND_DIMS SQUEEZE",
    ),
    "atrous conv1d": case(
        lambda x: tf.nn.convolution(x, weights(2, 5, 2), padding="SAME", dilations=3) + weights(2),
        (2, 11, 5),
        ops="CONV_2D EXPAND_DIMS SQUEEZE",
    ),
    "conv3d": case(
        lambda x: tf.nn.relu(tf.nn.conv3d(x, weights(2, 3, 2, 4, 3), [1, 1, 2, 1, 1], "SAME") * 2),
        (2, *IMAGE),
        ops="CONV_3D",
    ),
    "depthwise": case(
        lambda x: batch_norm(tf.nn.depthwise_conv2d(x, weights(3, 3, 4, 2), [1] * 4, "SAME"), 8),
        IMAGE,
        ops="DEPTHWISE_CONV_2D",
    ),
    "transposed conv": case(
        lambda x: tf.nn.relu(
            tf.nn.conv2d_transpose(x, weights(3, 3, 5, 4), [tf.shape(x)[0], 14, 12, 5], 2)
            * weights(5)
            + 1
        ),
        IMAGE,
    ),
    "transposed conv3d": case(
        lambda x: tf.nn.conv3d_transpose(x, weights(2, 2, 2, 3, 4), [2, 4, 14, 12, 3], 2) + 1,
        (2, *IMAGE),
        ops="CONV_3D_TRANSPOSE",
        any_batch=False,
    ),
    "pools": case(
        lambda x: [
            raw.MaxPoolV2(input=x, ksize=[1, 2, 3, 1], strides=[1, 2, 1, 1], padding="VALID"),
            tf.nn.avg_pool2d(x, (3, 2), (2, 1), "SAME"),
            tf.nn.max_pool2d(x, 3, 2, [[0, 0], [1, 1], [2, 0], [0, 0]]),
        ],
        IMAGE,
    ),
    "batch norm alone": case(lambda x: batch_norm(x, 4), IMAGE, ops="ADD MUL"),
    "batch norm in training": case(lambda x: batch_norm(x, 4, training=True), IMAGE),
    "nchw block": nchw(
        residual_block, ops="ADD CONCATENATION CONV_2D CONV_2D MAX_POOL_2D TRANSPOSE TRANSPOSE"
    ),
    "nchw depthwise": nchw(
        lambda x, layout: tf.nn.depthwise_conv2d(x, weights(3, 3, 4, 1), [1] * 4, "SAME", layout)
    ),
    "nchw transposed conv": nchw(
        lambda x, layout: tf.nn.conv2d_transpose(
            x,
            weights(2, 2, 3, 4),
            [2, 3, 14, 12] if layout == "NCHW" else [2, 14, 12, 3],
            2,
            data_format=layout,
        ),
        any_batch=False,
    ),
    "dense": case(
        lambda x: tf.nn.relu6(tf.matmul(x, weights(5, 4)) + weights(4)), ops="FULLY_CONNECTED"
    ),
    "flipped dense": case(lambda x: tf.matmul(x, weights(4, 3), True, True), any_batch=False),
    "dense on a sequence": case(
        lambda x: tf.nn.relu(tf.matmul(x, weights(5, 2)) + weights(2)), CUBE, ops="FULLY_CONNECTED"
    ),
    "tensordot": case(
        lambda x: tf.nn.relu(tf.tensordot(x, weights(5, 2), 1) + weights(2)),
        CUBE,
        ops="FULLY_CONNECTED RESHAPE RESHAPE",
    ),
    "matmul": case(lambda x, y: tf.matmul(x, y, transpose_b=True), MATRIX, MATRIX),
    "batch matmul": case(lambda x, y: tf.matmul(x, y, adjoint_a=True), CUBE, CUBE),
    "gelu": case(tf.nn.gelu, ops="GELU"),
    "gelu by erf": case(lambda x: x * (0.5 * (1 + tf.math.erf(x / np.sqrt(2)))), ops="GELU"),
    "approximate gelu": case(lambda x: tf.nn.gelu(x, approximate=True), ops="GELU"),
    "hard swish": case(lambda x: x * tf.nn.relu6(x + 3) * (1 / 6), ops="HARD_SWISH"),
    "prelu": case(lambda x: tf.nn.relu(x) + weights(1, 1, 4) * tf.nn.relu(-x), IMAGE, ops="PRELU"),
    "integer relu": case(lambda x: tf.square(tf.nn.relu(whole(x)))),
    "clip": case(lambda x: raw.ClipByValue(t=x, clip_value_min=0.0, clip_value_max=1.0)),
    # Control flow.
    "while": case(count_up),
    "scan": case(scan_rows, CUBE),
    "scan of flags": case(lambda x: tf.scan(tf.logical_or, x > 0)),
    "cond": case(
        lambda x: [
            tf.cond(flag, lambda: x @ weights(5, 2), lambda: x[:, :2])
            for flag in (x[0, 0] > 0, x[0, 0] <= 0)
        ]
    ),
    "frozen dropout": case(frozen_dropout, ops="ADD"),
    "identities": case(
        lambda x: tf.sin(tf.stop_gradient(tf.identity_n([tf.debugging.check_numerics(x, "")])[0])),
        ops="SIN",
    ),
    # Trained ranges.
    **{
        f"fake quant of {bits} bits{', narrow' * narrow}": case(
            lambda x, bits=bits, narrow=narrow: fake_quant(x, num_bits=bits, narrow_range=narrow)
        )
        for bits, narrow in ((2, False), (4, True), (7, False), (8, False), (8, True), (12, False))
    },
    "fake quant by attributes": case(
        lambda x: tf.quantization.fake_quant_with_min_max_args(x, 0.5, 2), ops="DEQUANTIZE QUANTIZE"
    ),
    "fake quant per channel": case(lambda x: per_channel(x, 5, num_bits=6, narrow_range=True)),
    "quantize and dequantize": case(
        lambda x: [
            tf.quantization.quantize_and_dequantize_v2(x, low, 1.5, signed, bits, True)
            for low, signed, bits in ((-1.0, True, 8), (-2.0, True, 4), (0.0, False, 8))
        ]
    ),
    "weights with their own range": case(
        lambda x: (
            x @ tf.quantization.quantize_and_dequantize_v2(weights(5, 4), [0] * 4, [0] * 4, axis=1)
        )
    ),
    "trained conv with batch norm": case(
        trained_conv_with_batch_norm, IMAGE, ops="CONV_2D DEQUANTIZE QUANTIZE"
    ),
    "trained depthwise": case(
        trained_depthwise, IMAGE, ops="DEPTHWISE_CONV_2D DEQUANTIZE QUANTIZE"
    ),
    # What is left for Flex.
    "no builtin": case(lambda x: tf.sinh(x) + tf.math.lgamma(positive(x)), flex=("Lgamma", "Sinh")),
    "no kernel for the type": case(lambda x: tf.sin(tf.cast(x, tf.float64)), flex=("Sin",)),
    "list of unknown rank": case(
        lambda x: tf.map_fn(tf.sin, x),
        flex=[f"TensorList{op}" for op in ("FromTensor", "GetItem", "Reserve", "SetItem", "Stack")],
    ),
    "strings": case(
        lambda x: tf.strings.length(tf.strings.join([tf.as_string(x), "suffix"])),
        flex=("AsString", "StringJoin", "StringLength"),
    ),
}
