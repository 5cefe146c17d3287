#!/usr/bin/env python3
"""Writes full-size float benchmark models (seeded random weights) with TensorFlow.

usage: make_models.py OUT_DIR [NAME ...]

Each NAME gives NAME.tflite and NAME.calib.npz (key "x", first axis = sample), and those that
the converter is timed on also NAME.saved_model.
The weights are untrained: use these for speed and structure, never for accuracy.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import keras
import numpy as np
import tensorflow as tf

SAMPLES = 100


def encoder(layers: int, width: int, tokens: int) -> keras.Model:
    x = inputs = keras.Input((tokens, width), batch_size=1)
    for _ in range(layers):
        h = keras.layers.LayerNormalization()(x)
        x = x + keras.layers.MultiHeadAttention(4, width // 4)(h, h)
        h = keras.layers.Dense(4 * width, activation="gelu")(keras.layers.LayerNormalization()(x))
        x = x + keras.layers.Dense(width)(h)
    return keras.Model(inputs, x)


def decoder(layers: int, width: int, tokens: int, vocabulary: int) -> keras.Model:
    """Causal attention and gated feed-forward layers, with logits for every token."""
    x = inputs = keras.Input((tokens, width), batch_size=1)
    for _ in range(layers):
        h = keras.layers.LayerNormalization()(x)
        x = x + keras.layers.MultiHeadAttention(width // 64, 64)(h, h, use_causal_mask=True)
        h = keras.layers.LayerNormalization()(x)
        gate = keras.layers.Dense(3 * width, activation="silu", use_bias=False)(h)
        h = gate * keras.layers.Dense(3 * width, use_bias=False)(h)
        x = x + keras.layers.Dense(width, use_bias=False)(h)
    return keras.Model(inputs, keras.layers.Dense(vocabulary)(x))


def unet(side: int, widths: list[int], classes: int) -> keras.Model:
    def block(x: keras.KerasTensor, width: int) -> keras.KerasTensor:
        for _ in range(2):
            x = keras.layers.Conv2D(width, 3, padding="same")(x)
            x = keras.layers.ReLU()(keras.layers.BatchNormalization()(x))
        return x

    x = inputs = keras.Input((side, side, 3), batch_size=1)
    skips = []
    for width in widths[:-1]:
        skips.append(block(x, width))
        x = keras.layers.MaxPooling2D()(skips[-1])
    x = block(x, widths[-1])
    for skip in reversed(skips):
        x = keras.layers.Conv2DTranspose(skip.shape[-1], 2, strides=2)(x)
        x = block(keras.layers.Concatenate()([x, skip]), skip.shape[-1])
    x = keras.layers.UpSampling2D(interpolation="bilinear")(keras.layers.Conv2D(classes, 1)(x))
    return keras.Model(inputs, keras.layers.Softmax()(x))


def lstm(layers: int, width: int, steps: int, features: int, unroll: bool) -> keras.Model:
    """If not unrolled, a layer is a WHILE loop, on which TensorFlow's calibrator crashes."""
    x = inputs = keras.Input((steps, features), batch_size=1)
    for _ in range(layers):
        x = keras.layers.LSTM(width, return_sequences=True, unroll=unroll)(x)
    return keras.Model(inputs, keras.layers.Dense(32, activation="softmax")(x))


def small_cnn() -> keras.Model:
    x = inputs = keras.Input((32, 32, 3), batch_size=1)
    for width in (16, 32, 64):
        x = keras.layers.Conv2D(width, 3, strides=2, padding="same", activation="relu")(x)
    x = keras.layers.GlobalAveragePooling2D()(x)
    return keras.Model(inputs, keras.layers.Dense(10, activation="softmax")(x))


def application(name: str, side: int = 224) -> Callable[[], keras.Model]:
    return lambda: getattr(keras.applications, name)(weights=None, input_shape=(side, side, 3))


MODELS = {
    "small_cnn": small_cnn,
    "mobilenet_v2": application("MobileNetV2"),
    "mobilenet_v3": application("MobileNetV3Large"),
    "resnet50": application("ResNet50"),
    "efficientnet_b0": application("EfficientNetB0"),
    "nasnet_mobile": application("NASNetMobile"),
    "densenet121": application("DenseNet121", 160),
    "inception_v3": application("InceptionV3"),
    "unet": lambda: unet(128, [16, 32, 64, 128, 256], 8),
    "lstm": lambda: lstm(2, 256, 100, 80, unroll=True),
    "lstm_loop": lambda: lstm(2, 256, 100, 80, unroll=False),
    "decoder_wide": lambda: decoder(2, 1024, 64, 4096),
    "encoder_6": lambda: encoder(6, 256, 128),
    "encoder_48": lambda: encoder(48, 32, 16),
}
SAVED_MODELS = ["small_cnn", "mobilenet_v2"]


def write(name: str, out: Path) -> None:
    keras.utils.set_random_seed(0)
    model = MODELS[name]()
    shape = (1, *model.input_shape[1:])
    rng = np.random.default_rng(0)
    samples = rng.uniform(-1, 1, (SAMPLES, *shape[1:])).astype(np.float32)
    # Untrained batch norms let activations vanish; fit their statistics to one batch.
    norms = [layer for layer in model.layers if isinstance(layer, keras.layers.BatchNormalization)]
    for layer in norms:
        layer.momentum = 0.0
    if norms:
        model(samples[:4], training=True)
    for weight in model.weights:
        if weight.name in ("bias", "beta"):
            weight.assign(rng.normal(0, 0.05, weight.shape).astype(np.float32))
    spec = tf.TensorSpec(shape, tf.float32)
    graph = tf.function(model).get_concrete_function(spec)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph])
    (out / f"{name}.tflite").write_bytes(converter.convert())
    if name in SAVED_MODELS:
        model.export(out / f"{name}.saved_model", input_signature=[spec], verbose=False)
    np.savez(out / f"{name}.calib.npz", x=samples)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__ + "\nnames: " + " ".join(MODELS))
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for model_name in sys.argv[2:] or MODELS:
        write(model_name, folder)
