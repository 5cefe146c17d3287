"""TensorFlow's dynamic-range and fp16 models of a .tflite.

Only its converter makes those, and that takes TensorFlow graphs, so the model is first rebuilt as
one. The ops are those of the tasks.
"""

import numpy as np
from harness import op_name, parse_model, schema, tf

ACTIVATIONS = {0: tf.identity, 1: tf.nn.relu, 3: tf.nn.relu6}
DTYPES = {schema.TensorType.FLOAT32: np.float32, schema.TensorType.INT32: np.int32}


def window(options):
    return [1, options.strideH, options.strideW, 1], ("SAME", "VALID")[options.padding]


def conv(options, x, weights, bias):
    return tf.nn.conv2d(x, weights.transpose(1, 2, 3, 0), *window(options)) + bias


def depthwise(options, x, weights, bias):
    kernel = weights.reshape(*weights.shape[1:3], x.shape[3], -1)
    return tf.nn.depthwise_conv2d(x, kernel, *window(options)) + bias


def transposed(options, shape, weights, x, bias=0):
    return tf.nn.conv2d_transpose(x, weights.transpose(1, 2, 0, 3), shape, *window(options)) + bias


OPS = {
    "ADD": lambda _, a, b: a + b,
    "AVERAGE_POOL_2D": lambda o, x: tf.nn.avg_pool2d(
        x, [o.filterHeight, o.filterWidth], *window(o)
    ),
    "CONV_2D": conv,
    "DEPTHWISE_CONV_2D": depthwise,
    "FULLY_CONNECTED": lambda _, x, weights, bias: tf.matmul(x, weights.T) + bias,
    "HARD_SWISH": lambda _, x: x * tf.nn.relu6(x + 3) * (1 / 6),
    "LOGISTIC": lambda _, x: tf.sigmoid(x),
    "MEAN": lambda o, x, axes: tf.reduce_mean(x, axes, o.keepDims),
    "MUL": lambda _, a, b: a * b,
    "RELU": lambda _, x: tf.nn.relu(x),
    "RESHAPE": lambda _, x, shape: tf.reshape(x, shape),
    "RESIZE_BILINEAR": lambda o, x, size: tf.raw_ops.ResizeBilinear(
        images=x, size=size, align_corners=o.alignCorners, half_pixel_centers=o.halfPixelCenters
    ),
    "SOFTMAX": lambda o, x: tf.nn.softmax(x * o.beta),
    "TRANSPOSE_CONV": transposed,
}


def rebuilt(content):
    model = parse_model(content)
    graph = model.subgraphs[0]

    def function(x):
        values = {graph.inputs[0]: x}
        for index, tensor in enumerate(graph.tensors):
            data = model.buffers[tensor.buffer].data
            if data is not None and len(data):
                values[index] = np.frombuffer(data, DTYPES[tensor.type]).reshape(tensor.shape)
        for op in graph.operators:
            options = op.builtinOptions
            result = OPS[op_name(model, op)](options, *(values[i] for i in op.inputs if i >= 0))
            activation = ACTIVATIONS[getattr(options, "fusedActivationFunction", 0)]
            values[op.outputs[0]] = activation(result)
        return [values[index] for index in graph.outputs]

    shape = graph.tensors[graph.inputs[0]].shape
    return tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec(shape))


def converted(function, mode):
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function], tf.Module())
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if mode == "fp16":
        converter.target_spec.supported_types = [tf.float16]
    return converter.convert()
