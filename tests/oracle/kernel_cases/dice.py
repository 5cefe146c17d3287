"""The table of random case makers, and the random values that they draw on."""

import random
from collections.abc import Callable

import numpy as np

from .model import Case, Operand

NUMBERS = (np.float32, np.int32, np.int64)
SAME, VALID = 0, 1


class Dice(random.Random):
    def flag(self) -> bool:
        return self.random() < 0.5

    def shape(self, min_rank: int = 1, max_rank: int = 4) -> list[int]:
        """The last size is often large enough to need whole vectors and a remainder."""
        sizes = [self.randint(1, 5) for _ in range(self.randint(min_rank, max_rank))]
        return [*sizes[:-1], self.channels()] if sizes else []

    def channels(self) -> int:
        return self.choice([1, 2, 3, 4, 7, 8, 16, 21, 37, 70])

    def axis(self, rank: int) -> int:
        return self.randrange(-rank, rank)

    def activation(self) -> dict:
        """None, RELU, RELU_N1_TO_1 or RELU6."""
        return {"fusedActivationFunction": self.randrange(4)}

    def values(self, shape, dtype=np.float32, low: float = -4, high: float = 4) -> np.ndarray:
        """From [low, high); only floats are spread evenly."""
        uniform = np.random.default_rng(self.getrandbits(32)).uniform(low, high, shape)
        if dtype is np.bool_:
            return np.asarray(uniform > (low + high) / 2)
        return np.asarray(uniform if np.dtype(dtype).kind == "f" else np.floor(uniform), dtype)

    def tensor(self, min_rank: int = 1, max_rank: int = 4, dtypes=NUMBERS) -> np.ndarray:
        return self.values(self.shape(min_rank, max_rank), self.choice(dtypes))

    def weights(self, shape, is_constant: bool = True) -> Operand:
        return Operand(self.values(shape, low=-0.5, high=0.5), is_constant=is_constant)

    def narrowed(self, shape: list[int]) -> list[int]:
        """A shape that broadcasts to `shape`."""
        sizes = [1 if self.random() < 0.3 else size for size in shape]
        return sizes[self.randint(0, len(sizes)) :] if self.random() < 0.3 else sizes


def constant(values, dtype=np.int32) -> Operand:
    return Operand(np.asarray(values, dtype), is_constant=True)


MAKERS: dict[str, Callable[[Dice], Case]] = {}


def cases_for(*ops: str, **arguments):
    """Registers a function that makes a random case of each of `ops`. Stack it to vary them."""

    def register(make):
        for op in ops:
            MAKERS[op] = lambda dice: make(dice, **arguments)
        return make

    return register
