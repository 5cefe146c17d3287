"""Random cases of the ops with windows, weights or state."""

import numpy as np

from .dice import SAME, VALID, Dice, cases_for, constant
from .model import Case, Operand

TANH = 4


def window(dice: Dice, axes: str = "HW", dilates: bool = True) -> tuple[list, list, dict]:
    """Input sizes, window sizes, and the options that go with them."""
    options = {"padding": dice.choice([SAME, VALID]), **dice.activation()}
    sizes, taps = [], []
    for axis in axes:
        taps.append(dice.choice([1, 1, 2, 3, 3, 5]))
        dilation = dice.choice([1, 1, 2, 3]) if dilates else 1
        least = 1 if options["padding"] == SAME else (taps[-1] - 1) * dilation + 1
        sizes.append(least + dice.randint(0, 24 // len(axes)))
        options[f"stride{axis}"] = dice.randint(1, 3)
        if dilates:
            options[f"dilation{axis}Factor"] = dilation
    return sizes, taps, options


@cases_for("CONV_2D")
def conv_2d(dice: Dice):
    sizes, taps, options = window(dice)
    groups, depth, units = dice.choice([1, 1, 1, 2, 3]), dice.channels(), dice.channels()
    x = dice.values([dice.randint(1, 2), *sizes, groups * depth])
    weights = dice.weights([groups * units, *taps, depth], dice.random() < 0.8)
    return Case([x, weights, dice.weights([groups * units])], "Conv2D", options)


@cases_for("CONV_3D")
def conv_3d(dice: Dice):
    sizes, taps, options = window(dice, "DHW")
    depth, units = dice.randint(1, 9), dice.randint(1, 9)
    operands = [dice.values([1, *sizes, depth]), dice.weights([*taps, depth, units])]
    return Case(operands + [dice.weights([units])] * dice.flag(), "Conv3D", options)


@cases_for("DEPTHWISE_CONV_2D")
def depthwise(dice: Dice):
    sizes, taps, options = window(dice)
    depth, options["depthMultiplier"] = dice.channels(), dice.choice([1, 1, 2, 3])
    units = depth * options["depthMultiplier"]
    x = dice.values([dice.randint(1, 2), *sizes, depth])
    operands = [x, dice.weights([1, *taps, units]), dice.weights([units])]
    return Case(operands, "DepthwiseConv2D", options)


@cases_for("TRANSPOSE_CONV", axes="HW")
@cases_for("CONV_3D_TRANSPOSE", axes="DHW")
def transpose_conv(dice: Dice, axes):
    is_3d = len(axes) == 3
    sizes, taps, options = window(dice, axes, dilates=is_3d)
    strided = []
    for axis, size, count in zip(axes, sizes, taps, strict=True):
        if options["padding"] == VALID:
            size -= (count - 1) * options.get(f"dilation{axis}Factor", 1)
        strided.append(-(-size // options[f"stride{axis}"]))
    batch, depth, units = dice.randint(1, 2), dice.randint(1, 20), dice.randint(1, 20)
    operands = [
        constant([batch, *sizes, units]),
        dice.weights([*taps, units, depth] if is_3d else [units, *taps, depth]),
        dice.values([batch, *strided, depth]),
    ]
    operands += [dice.weights([units])] * dice.flag()
    return Case(operands, "Conv3D" if is_3d else "TransposeConv", options, [np.float32])


@cases_for("AVERAGE_POOL_2D", "L2_POOL_2D", "MAX_POOL_2D")
def pool(dice: Dice):
    sizes, taps, options = window(dice, dilates=False)
    options["filterHeight"], options["filterWidth"] = taps
    return Case([dice.values([dice.randint(1, 2), *sizes, dice.channels()])], "Pool2D", options)


@cases_for("FULLY_CONNECTED")
def fully_connected(dice: Dice):
    x, units = dice.values(dice.shape()), dice.channels()
    weights = dice.weights([units, x.shape[-1]], dice.random() < 0.8)
    bias = dice.weights([units]) if dice.flag() else None
    options = {"keepNumDims": dice.flag(), **dice.activation()}
    return Case([x, weights, bias], "FullyConnected", options)


@cases_for("BATCH_MATMUL")
def batch_matmul(dice: Dice):
    batch = [dice.randint(1, 3) for _ in range(dice.randint(0, 3))]
    rows, depth, columns = (dice.channels() for _ in range(3))
    options = {"adjX": dice.flag(), "adjY": dice.flag()}
    left = dice.narrowed(batch) + ([depth, rows] if options["adjX"] else [rows, depth])
    # TensorFlow disagrees with NumPy where it broadcasts the right against a transposed left.
    right = batch if options["adjX"] else dice.narrowed(batch)
    right = right + ([columns, depth] if options["adjY"] else [depth, columns])
    return Case([dice.values(left), dice.weights(right, dice.flag())], "BatchMatMul", options)


@cases_for("RESIZE_BILINEAR", table="ResizeBilinear")
@cases_for("RESIZE_NEAREST_NEIGHBOR", table="ResizeNearestNeighbor")
def resize(dice: Dice, table):
    options = dice.choice([{}, {"alignCorners": True}, {"halfPixelCenters": True}])
    size = constant([dice.randint(1, 13), dice.randint(1, 13)])
    return Case([dice.values(dice.shape(4, 4)), size], table, options)


def state(*shape: int) -> Operand:
    return Operand(np.zeros(shape, np.float32), is_variable=True)


def sequences(dice: Dice, has_time: bool) -> tuple[np.ndarray, int, dict]:
    """An input, its batch size, and the options that all recurrent ops have."""
    batch, steps = dice.randint(1, 3), dice.randint(1, 5)
    options = {"fusedActivationFunction": dice.choice([TANH, TANH, 1, 3])}
    leading = [batch]
    if has_time:
        options["timeMajor"] = dice.flag()
        leading = [steps, batch] if options["timeMajor"] else [batch, steps]
    return dice.values([*leading, dice.channels()], low=-1, high=1), batch, options


def both_ways(dice: Dice, operands: list, table: str, options: dict) -> Case:
    # TensorFlow's LSTM goes wrong where it merges a batch-major batch of more than one.
    merges = dice.flag() and (options["timeMajor"] or len(operands[0]) == 1)
    return Case(operands, table, options | {"mergeOutputs": merges}, [np.float32] * (2 - merges))


@cases_for("RNN", table="RNN")
@cases_for("UNIDIRECTIONAL_SEQUENCE_RNN", table="SequenceRNN")
@cases_for("BIDIRECTIONAL_SEQUENCE_RNN", table="BidirectionalSequenceRNN")
def rnn(dice: Dice, table):
    x, batch, options = sequences(dice, table != "RNN")

    def cell() -> list[Operand]:
        units = dice.randint(1, 9)
        shapes = [[units, x.shape[-1]], [units, units], [units]]
        return [*map(dice.weights, shapes), state(batch, units)]

    if table.startswith("Bidirectional"):
        return both_ways(dice, [x, *cell(), *cell(), None, None, None], table, options)
    return Case([x, *cell()], table, options)


@cases_for("SVDF")
def svdf(dice: Dice):
    x, batch, options = sequences(dice, has_time=False)
    units, rank, memory = dice.randint(1, 9), dice.randint(1, 3), dice.randint(1, 9)
    weights = [dice.weights([units * rank, size]) for size in (x.shape[-1], memory)]
    operands = [x, *weights, dice.weights([units]) if dice.flag() else None]
    return Case([*operands, state(batch, units * rank * memory)], "SVDF", options | {"rank": rank})


@cases_for("LSTM", table="LSTM")
@cases_for("UNIDIRECTIONAL_SEQUENCE_LSTM", table="UnidirectionalSequenceLSTM")
@cases_for("BIDIRECTIONAL_SEQUENCE_LSTM", table="BidirectionalSequenceLSTM")
def lstm(dice: Dice, table):
    x, batch, options = sequences(dice, table != "LSTM")
    options |= {"cellClip": dice.choice([0, 0.7]), "projClip": dice.choice([0, 0.3])}
    is_coupled, has_peepholes, projects = dice.flag(), dice.flag(), dice.flag()
    cells = dice.randint(2, 11)
    # With a projection wider than its cells, TensorFlow damages the results of other ops.
    width = dice.randint(1, cells) if projects else cells

    def per_gate(*shape: int, gates: int = 4) -> list[Operand | None]:
        return [None if is_coupled and g == 0 else dice.weights(shape) for g in range(gates)]

    def weights() -> list[Operand | None]:
        return [
            *per_gate(cells, x.shape[-1]),
            *per_gate(cells, width),
            *(per_gate(cells, gates=3) if has_peepholes else [None] * 3),
            *per_gate(cells),
            dice.weights([width, cells]) if projects else None,
            dice.weights([width]) if projects and dice.flag() else None,
        ]

    states = [state(batch, width), state(batch, cells)]
    if table.startswith("Bidirectional"):
        operands = [x, *weights(), *weights(), *states, *states, *[None] * 9]
        return both_ways(dice, operands, table, options)
    norms = per_gate(cells) if dice.flag() else []
    return Case([x, *weights(), *states, *norms], table, options)
