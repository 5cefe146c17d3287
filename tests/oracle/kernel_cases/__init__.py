"""Seeded random cases for each kernel. Importing a family adds its ops to MAKERS."""

from . import arithmetic, layers, movement  # noqa: F401
from .dice import MAKERS, Dice
from .model import build_model

__all__ = ["MAKERS", "Dice", "build_model"]
