"""Random quantized cases of the ops without weights, made from their float cases."""

from collections.abc import Callable

import numpy as np

from .dice import MAKERS, Dice
from .model import Case, Operand
from .quantized_layers import stored, zero_point

INT8 = (np.int8,)
BYTES = (np.int8, np.uint8)
SIGNED = (np.int8, np.int16)
ALL = (np.int8, np.uint8, np.int16)
TABULATED = """ABS ELU EXP GELU HARD_SWISH LEAKY_RELU LOG LOGISTIC QUANTIZE RELU RELU6 RELU_0_TO_1
    RELU_N1_TO_1 RSQRT TANH"""
# By op and the type of its operands. Only what TensorFlow has a kernel for is listed.
QUANTIZED_MAKERS: dict[tuple[str, str], Callable[[Dice], Case]] = {}


def quantized_cases_for(ops: str, dtypes, **arguments):
    """Registers a function of the dice, a float case of one of `ops`, and one of `dtypes`."""

    def register(quantize):
        for op in ops.split():
            for dtype in dtypes:
                QUANTIZED_MAKERS[op, dtype.__name__] = lambda dice, op=op, dtype=dtype: quantize(
                    dice, float_case(dice, op), dtype, **arguments
                )
        return quantize

    return register


def float_case(dice: Dice, op: str) -> Case:
    while True:
        case = MAKERS[op](dice)
        if any(operand.value.dtype == np.float32 for operand in case.operands):
            break
    if op in TABULATED.split():
        # Enough to meet every byte, and every line of a 16-bit table.
        case.operands[0].value = np.zeros(dice.randint(3000, 3100), np.float32)
    return case


def spanning(dice: Dice, dtype, reach: float) -> tuple[float, int]:
    """A scale and a zero point for values of about that size."""
    return reach * dice.uniform(0.5, 2) / 2 ** (np.iinfo(dtype).bits - 1), zero_point(dice, dtype)


def any_reach(dice: Dice) -> float:
    return dice.choice([0.3, 1, 4, 12, 70])


def retyped(dice: Dice, operands: list[Operand], dtype, params: Callable) -> list[Operand]:
    """The float ones become `dtype`, each with the next of `params`."""
    return [
        stored(dice, o, dtype, *params()) if o.value.dtype == np.float32 else o for o in operands
    ]


def with_params(dice: Dice, case: Case, dtype, operands: Callable, results: tuple) -> Case:
    case.operands = retyped(dice, case.operands, dtype, operands)
    case.results = retyped(dice, case.results, dtype, lambda: results)
    return case


@quantized_cases_for(
    """AVERAGE_POOL_2D BATCH_TO_SPACE_ND BROADCAST_TO CONCATENATION EXPAND_DIMS GATHER GATHER_ND
    MAXIMUM MAX_POOL_2D MINIMUM MIRROR_PAD PACK PAD PADV2 RANK REDUCE_MAX REDUCE_MIN RESHAPE
    RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_V2 SELECT SELECT_V2 SHAPE SLICE
    SPACE_TO_BATCH_ND SPLIT SPLIT_V SQUEEZE STRIDED_SLICE TOPK_V2 TRANSPOSE UNIQUE UNPACK""",
    ALL,
)
@quantized_cases_for(
    """ARG_MAX ARG_MIN DEPTH_TO_SPACE MATRIX_DIAG MATRIX_SET_DIAG SCATTER_ND SPACE_TO_DEPTH
    SPARSE_TO_DENSE TILE""",
    BYTES,
)
@quantized_cases_for("DYNAMIC_UPDATE_SLICE", INT8)
@quantized_cases_for("FILL", SIGNED)
@quantized_cases_for("REVERSE_SEQUENCE", (np.uint8, np.int16))
@quantized_cases_for("SUM", (np.int16,))
def same_scale(dice: Dice, case: Case, dtype):
    params = spanning(dice, dtype, any_reach(dice))
    return with_params(dice, case, dtype, lambda: params, params)


@quantized_cases_for("ABS", SIGNED)
@quantized_cases_for("ADD SUB LEAKY_RELU RELU RELU6", ALL)
@quantized_cases_for("GELU HARD_SWISH RELU_0_TO_1 RELU_N1_TO_1", BYTES)
@quantized_cases_for("CONCATENATION", (np.uint8,))
@quantized_cases_for("ELU", INT8, size=lambda reach: min(reach, 2))
@quantized_cases_for("MEAN", ALL, size=lambda reach: reach / 2)
@quantized_cases_for("SUM", BYTES, size=lambda reach: reach * 20)
@quantized_cases_for("MUL", ALL, size=np.square)
@quantized_cases_for("PRELU", BYTES, size=lambda reach: reach**1.5)
@quantized_cases_for("SQUARED_DIFFERENCE", INT8, size=lambda reach: 4 * reach**2)
@quantized_cases_for("LOG", SIGNED, size=lambda _: 4)
@quantized_cases_for("EXP", SIGNED, size=np.exp, reaches=[0.3, 1, 3])
@quantized_cases_for("REDUCE_PROD", SIGNED, size=lambda _: 0.1, reaches=[0.7])
@quantized_cases_for("EQUAL GREATER_EQUAL LESS", (np.int16,))
def own_scales(dice: Dice, case: Case, dtype, size=float, reaches=None):
    """`size` is that of the result for operands of some reach."""
    reach = dice.choice(reaches) if reaches else any_reach(dice)
    result = spanning(dice, dtype, size(reach))
    return with_params(dice, case, dtype, lambda: spanning(dice, dtype, reach), result)


@quantized_cases_for("EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL", BYTES)
def comparison(dice: Dice, case: Case, dtype):
    """Small scales, at which the runtime takes different values for equal."""
    return own_scales(dice, case, dtype, reaches=[0.01, 0.1, 1, 30])


@quantized_cases_for("RSQRT", SIGNED)
def reciprocal_root(dice: Dice, case: Case, dtype):
    x = own_scales(dice, case, dtype, lambda reach: 5 / reach**0.5).operands[0]
    x.value = np.maximum(x.value, dtype(x.zero_points[0]))
    return case


@quantized_cases_for("DIV", (np.uint8,))
def quotient(dice: Dice, case: Case, dtype):
    """TensorFlow shifts by more than 31 bits where an operand is near zero."""
    for operand in own_scales(dice, case, dtype, lambda _: 4).operands:
        is_small = np.abs(operand.value.astype(int) - operand.zero_points[0]) < 16
        operand.value = np.where(is_small, operand.value ^ 128, operand.value)
    return case


@quantized_cases_for("ADD SUB", (np.int16,))
def wide_sum(dice: Dice, case: Case, dtype):
    case.options["potScaleInt16"] = dice.flag()
    # TensorFlow's ADD cannot broadcast where it only shifts.
    if dice.flag() or case.operands[0].value.shape != case.operands[1].value.shape:
        return own_scales(dice, case, dtype)
    scales = dice.sample([2**-12, 2 ** -dice.randint(12, 17)], 2)
    return with_params(dice, case, dtype, lambda: (scales.pop(), 0), (2**-12, 0))


@quantized_cases_for("MUL", (np.int16,))
def wide_product(dice: Dice, case: Case, dtype):
    own_scales(dice, case, dtype, np.square)
    if dice.flag() and case.operands[0].value.shape == case.operands[1].value.shape:
        narrow = dice.choice(BYTES)
        case.results = [stored(dice, case.results[0], narrow, 1 / 128, zero_point(dice, narrow))]
    return case


@quantized_cases_for("LOGISTIC SOFTMAX", ALL, scale=1 / 256, zero=0)
@quantized_cases_for("TANH", ALL, scale=1 / 128, zero=128)
@quantized_cases_for("L2_NORMALIZATION", BYTES, scale=1 / 128, zero=128)
@quantized_cases_for("LOG_SOFTMAX", BYTES, scale=1 / 16, zero=255)
def fixed_result(dice: Dice, case: Case, dtype, scale, zero):
    """`zero` counts from the lowest byte."""
    operand = spanning(dice, dtype, any_reach(dice))
    result = (scale, np.iinfo(dtype).min + zero)
    if dtype is np.int16:
        operand, result = dice.choice([operand, (2 ** -dice.randint(10, 13), 0)]), (2**-15, 0)
    with_params(dice, case, dtype, lambda: operand, result)
    if case.table == "Softmax" and dtype is not np.int16 and dice.flag():
        case.results = [stored(dice, case.results[0], np.int16, 2**-16, -32768)]
    return case


@quantized_cases_for("QUANTIZE", BYTES, targets=BYTES)
@quantized_cases_for("QUANTIZE", (np.int16,), targets=(np.int8, np.int16, np.int32))
@quantized_cases_for("QUANTIZE", (np.int32,), targets=SIGNED)
def requantize(dice: Dice, case: Case, dtype, targets):
    target = dice.choice(targets)
    operand, result = (
        (spanning(dice, np.int16, 0.1)[0], 0) if t is np.int32 else spanning(dice, t, 4)
        for t in (dtype, target)
    )
    case.operands = [stored(dice, case.operands[0], dtype, *operand)]
    case.operands[0].value >>= 11 * (dtype is np.int32)
    case.results = [stored(dice, Operand(np.zeros(())), target, *result)]
    return case
