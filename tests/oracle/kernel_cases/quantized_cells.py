"""Random cases of the integer and hybrid recurrent ops, made from those of the float ones."""

import numpy as np

from .dice import MAKERS, Dice
from .model import Case, Operand
from .quantized_layers import LAYER_MAKERS, stored, zero_point

RELU = 1
LSTM_WEIGHTS = [*range(1, 12), 16]
HYBRID_WEIGHTS = {
    "BIDIRECTIONAL_SEQUENCE_LSTM": LSTM_WEIGHTS + [at + 17 for at in LSTM_WEIGHTS],
    "BIDIRECTIONAL_SEQUENCE_RNN": [1, 2, 5, 6],
    "LSTM": LSTM_WEIGHTS,
    "RNN": [1, 2],
    "SVDF": [1, 2],
    "UNIDIRECTIONAL_SEQUENCE_LSTM": LSTM_WEIGHTS,
    "UNIDIRECTIONAL_SEQUENCE_RNN": [1, 2],
}


def convert(dice: Dice, case: Case, positions, dtype, reach: float, zero: int = 0) -> None:
    """Makes those of the operands that are present random integers that stand for up to `reach`."""
    for at in positions:
        if at < len(case.operands) and case.operands[at] is not None:
            scale = reach * dice.uniform(0.5, 1.5) / np.iinfo(dtype).max
            operand = case.operands[at] = stored(dice, case.operands[at], dtype, scale, zero)
            operand.value = np.maximum(operand.value, -np.iinfo(dtype).max)


def small_biases(dice: Dice, case: Case, positions) -> None:
    for at in positions:
        if like := case.operands[at]:
            values = dice.values(like.value.shape, np.int32, -9000, 9000)
            case.operands[at] = Operand(values, is_constant=True)


def described(dtype, scale: float, zero: int = 0) -> Operand:
    return Operand(np.zeros((), dtype), scales=[scale], zero_points=[zero])


def hybrid_cell(dice: Dice, op: str) -> Case:
    case = MAKERS[op](dice)
    # TensorFlow's hybrid kernel goes wrong where time comes first.
    while op == "BIDIRECTIONAL_SEQUENCE_RNN" and case.options["timeMajor"]:
        case = MAKERS[op](dice)
    convert(dice, case, HYBRID_WEIGHTS[op], np.int8, 0.5)
    case.options["asymmetricQuantizeInputs"] = dice.flag()
    return case


def integer_lstm(dice: Dice, op: str) -> Case:
    case = MAKERS[op](dice)
    operands = case.operands
    # TensorFlow's peepholes lose their place in a batch whose output is narrower than its cells.
    if len(operands[18].value) > 1 and operands[18].value.shape != operands[19].value.shape:
        operands[9:12] = [None] * 3
    convert(dice, case, [0, 18], np.int8, 1, dice.randint(-30, 30))
    convert(dice, case, [*range(1, 9), 16], np.int8, 0.5)
    convert(dice, case, [9, 10, 11, *range(20, 24)], np.int16, 1)
    small_biases(dice, case, [*range(12, 16), 17])
    operands[19] = stored(dice, operands[19], np.int16, 2.0 ** dice.randint(-15, -9))
    output = described(np.int8, *operands[18].scales, *operands[18].zero_points)
    case.results = [output]
    case.intermediates = [described(np.int16, dice.uniform(1e-4, 1e-3)) for _ in range(4)]
    case.intermediates.append(described(np.int8, dice.uniform(0.004, 0.01), dice.randint(-30, 30)))
    return case


def integer_svdf(dice: Dice) -> Case:
    case = MAKERS["SVDF"](dice)
    convert(dice, case, [0], np.int8, 1, zero_point(dice, np.int8))
    convert(dice, case, [1], np.int8, 0.5)
    convert(dice, case, [2], np.int16, 1)
    convert(dice, case, [4], np.int16, 8)
    small_biases(dice, case, [3])
    case.options["fusedActivationFunction"] = RELU
    case.results = [described(np.int8, dice.uniform(0.01, 0.05), zero_point(dice, np.int8))]
    return case


def hybrid_lookup(dice: Dice, bits: int) -> Case:
    rows = dice.randint(2, 9)
    values = dice.values([rows, *dice.shape(1, 2)], np.int8, -(2 ** (bits - 1)), 2 ** (bits - 1))
    scales = [dice.uniform(0.01, 0.1) for _ in range(dice.choice([1, rows]))]
    table = Operand(values, True, False, scales, [0] * len(scales), bits=bits)
    return Case([dice.values([dice.randint(1, 6)], np.int32, 0, rows), table], results=[np.float32])


for name in HYBRID_WEIGHTS:
    LAYER_MAKERS[name, "hybrid"] = lambda dice, op=name: hybrid_cell(dice, op)
for name in ("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM"):
    LAYER_MAKERS[name, "int8"] = lambda dice, op=name: integer_lstm(dice, op)
LAYER_MAKERS["SVDF", "int8"] = integer_svdf
LAYER_MAKERS["EMBEDDING_LOOKUP", "hybrid"] = lambda dice: hybrid_lookup(dice, 8)
LAYER_MAKERS["EMBEDDING_LOOKUP", "hybrid with int4"] = lambda dice: hybrid_lookup(dice, 4)
