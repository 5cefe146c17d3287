"""Damaged copies of real models end in a result or in a clear message."""

import unittest

from harness import BIN, CORPUS
from mutate_corpus import try_mutations


class Damage(unittest.TestCase):
    def test_seeded_mutations(self):
        counts, faults = try_mutations(BIN.parent, CORPUS, range(150))
        self.assertEqual(faults, [])
        self.assertGreater(min(counts["result"], counts["refusal"]), 50)
