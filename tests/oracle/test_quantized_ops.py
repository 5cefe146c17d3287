"""Quantized ops without weights equal TensorFlow Lite's reference kernels bit for bit."""

import os

import executor_checks
import numpy as np
from harness import OPTIMIZED, REFERENCE
from kernel_cases import Dice, build_model
from kernel_cases.quantized_ops import QUANTIZED_MAKERS

CASES_PER_OP = int(os.environ.get("QUANTLENS_KERNEL_CASES", "20"))
# Its reference kernel reads the operand as uint8.
RESOLVERS = {("SUM", "int8"): OPTIMIZED}


class QuantizedOpTest(executor_checks.ExecutorTest):
    def check(self, op: str, dtype: str):
        dice = Dice(f"{op} {dtype}")
        cases = [QUANTIZED_MAKERS[op, dtype](dice) for _ in range(CASES_PER_OP)]
        content, inputs = build_model(op, cases)
        # The second sample meets the tables that the first one filled.
        samples = {name: np.stack([value, value]) for name, value in inputs.items()}
        resolver = RESOLVERS.get((op, dtype), REFERENCE)
        self.assert_agree(content, samples, resolver, lambda k: str(cases[int(k.split("_")[1])]))

    def test_every_op(self):
        for op, dtype in sorted(QUANTIZED_MAKERS):
            with self.subTest(op=op, dtype=dtype):
                self.check(op, dtype)
