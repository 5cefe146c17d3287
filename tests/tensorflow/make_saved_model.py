"""Writes saved_model/, the small SavedModel that the tests beside it read."""

from pathlib import Path

import tensorflow as tf


class Model(tf.Module):
    def __init__(self):
        self.kernel = tf.Variable([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], name="kernel")
        self.calls = tf.Variable(10, name="calls")

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="x")])
    def predict(self, x):
        return {"y": tf.nn.relu(x @ self.kernel - 6)}

    @tf.function(input_signature=[tf.TensorSpec([], tf.int32, name="step")])
    def count(self, step):
        return {"calls": self.calls.assign_add(step) + 0}


model = Model()
folder = Path(__file__).parent / "saved_model"
tf.saved_model.save(model, folder, {"serving_default": model.predict, "count": model.count})
(folder / "fingerprint.pb").unlink()
(folder / "assets").rmdir()
