#!/usr/bin/env python3
"""Trains the built-in sample models on the UCI digits and writes them with their samples.

usage: train_samples.py OUT_DIR
"""

import os
import sys
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import keras
import numpy as np
import tensorflow as tf
from keras import layers
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

SEED = 7
SIDE = 8
HELD_OUT = 200
# The detector reports boxes in the pixels of a camera frame, as real ones do.
FRAME = 640.0


def ink_boxes(images: NDArray[np.float32]) -> NDArray[np.float32]:
    """Centre and spread of each image's ink, as fractions of its side."""
    centres = (np.arange(SIDE) + 0.5) / SIDE
    columns = []
    for axis in (1, 2):
        ink = images[..., 0].sum(axis)
        ink /= ink.sum(1, keepdims=True)
        middle = ink @ centres
        columns += [middle, 3 * np.sqrt(ink @ centres**2 - middle**2)]
    return np.stack(columns, 1).astype(np.float32)


def features(image: keras.KerasTensor) -> keras.KerasTensor:
    stem = layers.Conv2D(16, 3, padding="same", activation="relu", name="stem")(image)
    x = layers.DepthwiseConv2D(3, padding="same", activation="relu6", name="depthwise")(stem)
    x = layers.Conv2D(16, 1, name="project")(x)
    x = layers.MaxPooling2D(name="pool")(layers.Add(name="residual")([stem, x]))
    x = layers.Conv2D(24, 3, activation="relu", name="head")(x)
    return layers.Flatten(name="flatten")(x)


def train_cnn(images: NDArray[np.float32], labels: NDArray[np.int64]) -> keras.Model:
    image = keras.Input((SIDE, SIDE, 1))
    scores = layers.Dense(10, activation="softmax", name="classes")(features(image))
    model = keras.Model(image, scores, name="cnn")
    model.compile(keras.optimizers.Adam(3e-3), "sparse_categorical_crossentropy")
    model.fit(images, labels, epochs=25, verbose=0)
    return model


def train_detector(images: NDArray[np.float32], labels: NDArray[np.int64]) -> keras.Model:
    """Ten scores in 0..1 beside a box in 0..640: one int8 scale cannot hold both."""
    image = keras.Input((SIDE, SIDE, 1))
    shared = features(image)
    scores = layers.Dense(10, activation="sigmoid", name="scores")(shared)
    box = layers.Dense(4, activation="sigmoid", name="box")(shared)
    heads = keras.Model(image, [scores, box])
    heads.compile(keras.optimizers.Adam(3e-3), ["binary_crossentropy", "mse"], [1.0, 5.0])
    heads.fit(images, [np.eye(10)[labels], ink_boxes(images)], epochs=30, verbose=0)
    pixels = layers.Rescaling(FRAME, name="to_pixels")(box)
    detection = layers.Concatenate(name="detection")([scores, pixels])
    return keras.Model(image, detection, name="detector")


def convert(model: keras.Model, output: str) -> bytes:
    @tf.function(input_signature=[tf.TensorSpec((1, SIDE, SIDE, 1), tf.float32, "image")])
    def serve(image: tf.Tensor) -> tf.Tensor:
        return model(image)

    converter = tf.lite.TFLiteConverter.from_concrete_functions([serve.get_concrete_function()])
    return with_short_names(converter.convert(), output)


def with_short_names(content: bytes, output: str) -> bytes:
    """The converter joins the names of all fused ops; the layer's own name reads better."""
    model = flatbuffer_utils.read_model_from_bytearray(bytearray(content))
    graph = model.subgraphs[0]
    kinds = {code: name.lower() for name, code in vars(schema.BuiltinOperator).items()}
    for op in graph.operators:
        result = graph.tensors[op.outputs[0]]
        path = result.name.decode().split(";")[0].split("/")
        layer = path[1].removesuffix("_1") if len(path) > 1 else output
        kind = kinds[model.operatorCodes[op.opcodeIndex].builtinCode]
        result.name = output if op.outputs[0] in graph.outputs else f"{layer}/{kind}"
        constants = [
            i for i in op.inputs if model.buffers[graph.tensors[i].buffer].data is not None
        ]
        for index, role in zip(
            constants, ["weights", "bias"] if len(constants) > 1 else ["value"], strict=False
        ):
            graph.tensors[index].name = f"{layer}/{role}"
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))


def main(folder: Path) -> None:
    keras.utils.set_random_seed(SEED)
    tf.config.experimental.enable_op_determinism()
    digits = load_digits()
    order = np.random.default_rng(SEED).permutation(len(digits.target))
    images = (digits.images[order, :, :, None] / 16).astype(np.float32)
    labels = digits.target[order].astype(np.int64)

    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / "digits.npz", x=images[:HELD_OUT], y=labels[:HELD_OUT])
    for train, output in ((train_cnn, "probabilities"), (train_detector, "detection")):
        model = train(images[HELD_OUT:], labels[HELD_OUT:])
        guesses = model.predict(images[:HELD_OUT], verbose=0)[:, :10].argmax(1)
        print(f"{model.name}: {np.mean(guesses == labels[:HELD_OUT]):.1%} on the held-out digits")
        (folder / f"digits_{model.name}.tflite").write_bytes(convert(model, output))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
