"""Random cases of the layers with quantized weights, made from those of the float layers."""

from collections.abc import Callable

import numpy as np

from .dice import MAKERS, Dice
from .layers import TANH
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
        if dice.flag():
            # With steps of 1/32, half of these lie halfway between two.
            x = case.operands[at_input]
            x.value = np.clip(np.round(x.value * 80), -255, 255) / 64
        if op == "FULLY_CONNECTED" and dice.random() < 0.2:
            case.options["fusedActivationFunction"] = TANH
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


def mistyped_weights(dice: Dice, op: str, dtype) -> Case:
    """The weights have the other sign, which the kernel does not notice."""
    case = quantize_layer(dice, op, dtype)
    weights = case.operands[1]
    weights.value = weights.value.view(np.int8 if dtype is np.uint8 else np.uint8)
    weights.scales, weights.zero_points = weights.scales[:1], [dice.randint(0, 127)]
    if len(case.operands) > 2 and (bias := case.operands[-1]) and bias.is_constant:
        bias.scales, bias.zero_points = bias.scales[:1], bias.zero_points[:1]
    return case


def odd_parameters(dice: Dice, op: str) -> Case:
    """Multipliers above 1 and near 0, a saturated bias, and a zero point outside its type."""
    case = quantize_layer(dice, op, np.int8)
    weights, last = case.operands[1], case.operands[-1]
    case.operands[2 if op == "TRANSPOSE_CONV" else 0].zero_points = [dice.randint(-300, 300)]
    if len(weights.scales) > 1:
        weights.scales = [scale * dice.choice([1, 1, 0, 1e-7, 1e4]) for scale in weights.scales]
    if last and last.value.dtype == np.int32:
        last.value[0] = dice.choice([-(2**31), 2**31 - 1])
    return case


def matmul_with(dice: Dice, result_type=np.int8, is_per_axis: bool = False) -> Case:
    case = quantize_layer(dice, "BATCH_MATMUL", np.int8)
    weights = case.operands[1]
    if is_per_axis:
        weights.axis = weights.value.ndim - 1 - case.options["adjY"]
        channels = weights.value.shape[weights.axis]
        weights.scales, weights.zero_points = weights.scales * channels, [0] * channels
    case.results[0].value = np.zeros((), result_type)
    return case


def uint8_to_int16(dice: Dice) -> Case:
    case = quantize_layer(dice, "FULLY_CONNECTED", np.uint8)
    # This kernel cannot do without a bias.
    while case.operands[2] is None:
        case = quantize_layer(dice, "FULLY_CONNECTED", np.uint8)
    result = case.results[0]
    result.value, result.scales = np.zeros((), np.int16), [result.scales[0] / 128]
    return case


for name in FILTERS:
    LAYER_MAKERS[name, "odd int8"] = lambda dice, op=name: odd_parameters(dice, op)
for name in FILTERS[2:]:
    LAYER_MAKERS[name, "int8 by uint8"] = lambda dice, op=name: mistyped_weights(dice, op, np.int8)
LAYER_MAKERS["CONV_2D", "uint8 by int8"] = lambda dice: mistyped_weights(dice, "CONV_2D", np.uint8)
LAYER_MAKERS["BATCH_MATMUL", "to int32"] = lambda dice: matmul_with(dice, np.int32)
LAYER_MAKERS["BATCH_MATMUL", "per axis"] = lambda dice: matmul_with(dice, is_per_axis=True)
LAYER_MAKERS["FULLY_CONNECTED", "uint8 to int16"] = uint8_to_int16
