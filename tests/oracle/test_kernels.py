"""Each kernel agrees with TensorFlow Lite's on seeded random shapes, types and options."""

import os

import executor_checks
import numpy as np
from harness import OPTIMIZED, REFERENCE
from kernel_cases import MAKERS, Dice, build_model

CASES_PER_OP = int(os.environ.get("QUANTLENS_KERNEL_CASES", "30"))
# Its reference kernel leaves the last channel out of the window; the one that devices run does not.
RESOLVERS = {"LOCAL_RESPONSE_NORMALIZATION": OPTIMIZED}


class KernelTest(executor_checks.ExecutorTest):
    def check(self, op: str):
        dice = Dice(op)
        cases = [MAKERS[op](dice) for _ in range(CASES_PER_OP)]
        content, inputs = build_model(op, cases)
        # The second sample meets cached kernels, reused buffers and the first one's state.
        samples = {name: np.stack([value, value]) for name, value in inputs.items()}
        resolver = RESOLVERS.get(op, REFERENCE)
        self.assert_agree(content, samples, resolver, lambda k: str(cases[int(k.split("_")[1])]))

    def test_every_kernel(self):
        for op in sorted(MAKERS):
            with self.subTest(op):
                self.check(op)
