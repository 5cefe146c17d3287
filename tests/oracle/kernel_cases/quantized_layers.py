"""Random cases of the layers with quantized weights, made from those of the float layers."""

from collections.abc import Callable

import numpy as np

from .dice import MAKERS, Dice
from .model import Case, Operand

INT32_BIAS = 2  # TensorType.INT32, as the option `quantizedBiasType` names it.
# By op and then by scheme.
LAYER_MAKERS: dict[tuple[str, str], Callable[[Dice], Case]] = {}


def stored(dice: Dice, like: Operand, dtype, scale: float, zero_point: int = 0) -> Operand:
    """Random values over the whole of `dtype`, in the shape and the role of `like`."""
    limits = np.iinfo(dtype)
    values = dice.values(like.value.shape, dtype, limits.min, limits.max + 1)
    return Operand(values, like.is_constant, like.is_variable, [scale], [zero_point])


def zero_point(dice: Dice, dtype) -> int:
    limits = np.iinfo(dtype)
    anywhere = dice.randint(limits.min, limits.max)
    return 0 if dtype is np.int16 else dice.choice([limits.min, anywhere, anywhere])


def quantize_layer(dice: Dice, op: str, dtype, bits: int = 8) -> Case:
    """`dtype` is that of the input and the result; float32 makes the op hybrid."""
    case = MAKERS[op](dice)
    at_input, at_bias = (2, 3) if op == "TRANSPOSE_CONV" else (0, 2)
    is_hybrid, is_matmul = dtype is np.float32, op == "BATCH_MATMUL"
    # TensorFlow mixes up the rows' scales where the input has several batch axes.
    while is_hybrid and is_matmul and case.operands[0].value.ndim > 3:
        case = MAKERS[op](dice)
    like = case.operands[1]
    axis = {"DEPTHWISE_CONV_2D": 3, "BATCH_MATMUL": like.value.ndim - 1}.get(op, 0)
    axis -= case.options.get("adjY", False)
    channels = like.value.shape[axis]
    depth = like.value.shape[-1 if case.options["adjY"] else -2] if is_matmul else 0
    depth = depth or like.value.size // channels

    weight_type = dtype if dtype is np.uint8 or (is_matmul and not is_hybrid) else np.int8
    weights = stored(dice, like, weight_type, dice.uniform(0.001, 0.01))
    if bits == 4:
        weights.value, weights.bits, weights.is_constant = weights.value >> 4, 4, True
    can_be_per_axis = dtype is not np.uint8 and (is_hybrid or not is_matmul)
    # With a single scale, TensorFlow's hybrid kernels for these read beyond their memory.
    is_grouped = op == "CONV_2D" and like.value.shape[3] != case.operands[0].value.shape[3]
    must_be_per_axis = is_hybrid and (is_grouped or op == "DEPTHWISE_CONV_2D")
    if must_be_per_axis or (can_be_per_axis and dice.random() < 0.7):
        weights.scales = [dice.uniform(0.001, 0.01) for _ in range(channels)]
        weights.axis = axis
    # The others refuse a zero point. Some of these ignore it.
    has_zero_point = dtype is np.uint8 or (dtype is np.int8 and op != "CONV_2D" and bits == 8)
    weights.zero_points = [
        zero_point(dice, weight_type) if has_zero_point else 0 for _ in weights.scales
    ]
    case.operands[1] = weights

    if is_hybrid:
        # TensorFlow adds up the weights only once, and loses its place in a stack of them.
        # On x86 it multiplies -128 wrongly.
        weights.is_constant, weights.value = True, np.maximum(weights.value, -127)
        if op == "FULLY_CONNECTED" or (is_matmul and like.value.ndim == 2):
            case.options["asymmetricQuantizeInputs"] = dice.flag()
        return case

    scale = dice.uniform(0.01, 0.1)
    case.operands[at_input] = stored(
        dice, case.operands[at_input], dtype, scale, zero_point(dice, dtype)
    )
    typical_sum = np.sqrt(depth) * np.iinfo(dtype).max * np.abs(weights.value).max(initial=1)
    typical_sum = float(typical_sum) * dice.choice([0.3, 1, 3])
    is_wide = dtype is np.int16 and (op == "DEPTHWISE_CONV_2D" or is_matmul or dice.flag())
    if dtype is np.int16 and not is_wide:
        case.options["quantizedBiasType"] = INT32_BIAS
    if len(case.operands) > at_bias and case.operands[at_bias] is not None:
        reach = typical_sum / 3
        values = dice.values([channels], np.int64 if is_wide else np.int32, -reach, reach)
        scales = [scale * each for each in weights.scales]
        case.operands[at_bias] = Operand(values, True, False, scales, [0] * len(scales))
    result_scale = scale * 0.005 * typical_sum / np.iinfo(dtype).max
    case.results = [Operand(np.zeros((), dtype), False, False, [result_scale], [0])]
    case.results[0].zero_points = [zero_point(dice, dtype)]
    return case


def add_layers(scheme: str, dtype, ops: list[str], bits: int = 8) -> None:
    for op in ops:
        LAYER_MAKERS[op, scheme] = lambda dice, op=op: quantize_layer(dice, op, dtype, bits)


FILTERS = ["CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV"]
add_layers("int8", np.int8, [*FILTERS, "BATCH_MATMUL"])
add_layers("uint8", np.uint8, FILTERS)
add_layers("16x8", np.int16, [*FILTERS, "BATCH_MATMUL"])
add_layers("hybrid", np.float32, [*FILTERS, "BATCH_MATMUL"])
add_layers("int8 with int4", np.int8, FILTERS[:3], bits=4)
add_layers("16x4", np.int16, ["CONV_2D", "FULLY_CONNECTED"], bits=4)
add_layers("hybrid with int4", np.float32, ["CONV_2D", "FULLY_CONNECTED"], bits=4)
