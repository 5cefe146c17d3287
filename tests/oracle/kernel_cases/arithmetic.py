"""Random cases of the elementwise, reducing, searching and converting ops."""

import numpy as np

from .dice import NUMBERS, Dice, cases_for, constant
from .model import Case, Operand

FLOAT = (np.float32,)
FLOAT_OR_INT = (np.float32, np.int32)
BOOL = (np.bool_,)


@cases_for("CEIL", "COS", "ELU", "EXP", "FLOOR", "HARD_SWISH", "LOGISTIC", "SIN", "SQUARE", "TANH")
@cases_for("RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "LOG_SOFTMAX")
@cases_for("LOG", "RSQRT", "SQRT", low=0.01)
@cases_for("ABS", "SIGN", "NEG", "ZEROS_LIKE", dtypes=FLOAT_OR_INT)
@cases_for("LOGICAL_NOT", dtypes=BOOL)
def unary(dice: Dice, dtypes=FLOAT, low=-1):
    dtype = dice.choice(dtypes)
    reach = dice.choice([0.1, 1, 8, 60]) if dtype is np.float32 else 9
    return Case([dice.values(dice.shape(), dtype, low * reach, reach)])


@cases_for("ROUND")
def halves(dice: Dice):
    return Case([np.round(dice.tensor(dtypes=FLOAT) * 4) / 4])


@cases_for("GELU", table="Gelu", option="approximate", choices=[False, True])
@cases_for("LEAKY_RELU", table="LeakyRelu", option="alpha", choices=[0.2, -0.5, 3.0])
@cases_for("SOFTMAX", table="Softmax", option="beta", choices=[1.0, 0.3, 20.0])
@cases_for("L2_NORMALIZATION", table="L2Norm", option="fusedActivationFunction", choices=[0])
def unary_with_option(dice: Dice, table, option, choices):
    return Case([dice.tensor(dtypes=FLOAT)], table, {option: dice.choice(choices)})


@cases_for("LOCAL_RESPONSE_NORMALIZATION")
def local_response(dice: Dice):
    options = {"radius": dice.randint(0, 5), "bias": 1.5, "alpha": 0.3, "beta": dice.random()}
    return Case([dice.tensor(4, 4, FLOAT)], "LocalResponseNormalization", options)


@cases_for("ADD", table="Add")
@cases_for("SUB", table="Sub")
@cases_for("MUL", table="Mul")
@cases_for("DIV", table="Div", dtypes=FLOAT_OR_INT)
@cases_for("MAXIMUM", "MINIMUM", "FLOOR_MOD")
@cases_for("FLOOR_DIV", "SQUARED_DIFFERENCE", dtypes=FLOAT_OR_INT)
@cases_for("BITWISE_XOR", dtypes=(np.int8, np.uint16, np.int32))
@cases_for("POW", dtypes=FLOAT_OR_INT, low=0)
@cases_for("RIGHT_SHIFT", dtypes=(np.int8, np.uint16, np.int32), low=0)
@cases_for("LOGICAL_AND", "LOGICAL_OR", dtypes=BOOL)
@cases_for("GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", results=BOOL)
@cases_for("EQUAL", "NOT_EQUAL", dtypes=NUMBERS + BOOL, results=BOOL)
def binary(dice: Dice, table="", dtypes=NUMBERS, low=-8, results=None):
    dtype, shape = dice.choice(dtypes), dice.shape()
    left, right = (dice.values(dice.narrowed(shape), dtype, low, 8) for _ in range(2))
    if dtype is not np.bool_:
        right = np.where(right == 0, 3, right).astype(dtype)
    return Case([left, right], table, dice.activation() if table else {}, results)


@cases_for("PRELU")
def prelu(dice: Dice):
    x = dice.tensor(dtypes=FLOAT)
    return Case([x, dice.weights(dice.narrowed(list(x.shape)))])


@cases_for("ATAN2", counts=[2], dtypes=FLOAT)
@cases_for("ADD_N", counts=[2, 3, 5], dtypes=FLOAT_OR_INT)
def same_shapes(dice: Dice, counts, dtypes):
    dtype, shape = dice.choice(dtypes), dice.shape()
    return Case([dice.values(shape, dtype) for _ in range(dice.choice(counts))])


@cases_for("SELECT", broadcasts=False)
@cases_for("SELECT_V2", broadcasts=True)
def select(dice: Dice, broadcasts):
    dtype, shape = dice.choice(NUMBERS + BOOL), [2, *dice.shape(0, 3)]
    shapes = [dice.choice([shape, shape[:1], []]), shape, shape]
    if broadcasts:
        shapes = dice.sample([shape, dice.narrowed(shape), dice.narrowed(shape)], 3)
    operands = [dice.values(s, t) for s, t in zip(shapes, [np.bool_, dtype, dtype], strict=True)]
    return Case(operands, results=[dtype])


@cases_for("SUM", "MEAN", "REDUCE_MAX", "REDUCE_MIN", dtypes=NUMBERS)
@cases_for("REDUCE_PROD", dtypes=FLOAT, bounds=(0.99, 1.01))
@cases_for("REDUCE_ALL", "REDUCE_ANY", dtypes=BOOL)
def reduce(dice: Dice, dtypes, bounds=(-4, 4)):
    x = dice.values(dice.shape(1, 5), dice.choice(dtypes), *bounds)
    axes = [dice.axis(x.ndim) for _ in range(dice.randint(1, 3))]
    return Case([x, constant(axes)], "Reducer", {"keepDims": dice.flag()})


@cases_for("CUMSUM")
def cumsum(dice: Dice):
    x = dice.tensor()
    options = {"exclusive": dice.flag(), "reverse": dice.flag()}
    return Case([x, constant(dice.axis(x.ndim))], "Cumsum", options)


@cases_for("SEGMENT_SUM")
def sorted_segments(dice: Dice):
    x = dice.tensor(dtypes=FLOAT_OR_INT)
    return Case([x, constant(np.cumsum([0] + [dice.flag() for _ in x[1:]]))])


@cases_for(*(f"UNSORTED_SEGMENT_{kind}" for kind in ("MAX", "MIN", "PROD", "SUM")))
def unsorted_segments(dice: Dice):
    x = dice.tensor(2, 4, FLOAT_OR_INT)
    ids = dice.values(x.shape[: dice.randint(1, x.ndim - 1)], np.int32, -1, 3)
    return Case([x, constant(ids), constant(3)])


@cases_for("ARG_MAX", table="ArgMax")
@cases_for("ARG_MIN", table="ArgMin")
def arg_extreme(dice: Dice, table):
    x = dice.tensor(dtypes=FLOAT_OR_INT + BOOL)
    code, dtype = dice.choice([(2, np.int32), (4, np.int64)])
    return Case([x, constant([dice.axis(x.ndim)])], table, {"outputType": code}, [dtype])


@cases_for("TOPK_V2")
def top_k(dice: Dice):
    x = dice.tensor()
    return Case([x, constant(dice.randint(1, x.shape[-1]))], results=[x.dtype, np.int32])


@cases_for("NON_MAX_SUPPRESSION_V4", is_soft=False)
@cases_for("NON_MAX_SUPPRESSION_V5", is_soft=True)
def suppression(dice: Dice, is_soft):
    count = dice.channels()
    limits = [dice.uniform(0.1, 0.9), dice.uniform(0, 2)] + [dice.choice([0, 0.5])] * is_soft
    operands = [dice.values([count, 4]), dice.values([count]), constant(dice.randint(1, 12))]
    results = [np.int32] + [np.float32] * is_soft + [np.int32]
    return Case([*operands, *map(np.float32, limits)], results=results)


@cases_for("UNIQUE")
def unique(dice: Dice):
    x = np.round(dice.tensor(1, 1))
    return Case([x], "Unique", results=[x.dtype, np.int32])


@cases_for("WHERE")
def where(dice: Dice):
    x = dice.tensor(dtypes=NUMBERS + BOOL)
    x.flat[0] = 1
    return Case([x], results=[np.int64])


@cases_for("BUCKETIZE")
def bucketize(dice: Dice):
    return Case([dice.tensor()], "Bucketize", {"boundaries": [-2.0, 0.0, 0.5, 3.0]}, [np.int32])


@cases_for("CAST")
def cast(dice: Dice):
    dtypes = (*NUMBERS, np.bool_, np.int8, np.int16, np.uint8, np.float64)
    x = dice.values(dice.shape(), dice.choice(dtypes), 0, 100)
    return Case([x], results=[dice.choice(dtypes)])


@cases_for("BITCAST")
def bitcast(dice: Dice):
    pairs = [(np.float32, np.int32), (np.int32, np.int8), (np.int16, np.int32)]
    given, wanted = dice.choice(pairs)
    return Case([dice.values([*dice.shape(), 2], given)], results=[wanted])


def quantized(dice: Dice, shape: list[int], is_constant: bool = False) -> Operand:
    dtype = dice.choice([np.int8, np.uint8, np.int16])
    is_per_axis = dtype is np.int8 and dice.flag()
    axis = dice.randrange(len(shape)) if is_per_axis else 0
    scales = [dice.uniform(0.01, 0.1) for _ in range(shape[axis] if is_per_axis else 1)]
    zero_points = [0 if dtype is np.int16 else dice.randrange(100) for _ in scales]
    stored = dice.values(shape, dtype, np.iinfo(dtype).min, np.iinfo(dtype).max)
    return Operand(stored, is_constant, scales=scales, zero_points=zero_points, axis=axis)


@cases_for("QUANTIZE")
def quantize(dice: Dice):
    x = dice.tensor(dtypes=FLOAT)
    return Case([x], results=[quantized(dice, x.shape)])


@cases_for("DEQUANTIZE")
def dequantize(dice: Dice):
    halves = Operand(dice.tensor(dtypes=(np.float16,)), is_constant=True)
    stored = quantized(dice, dice.shape(), dice.flag())
    return Case([dice.choice([halves, stored, stored])], results=FLOAT)


@cases_for("FAKE_QUANT")
def fake_quant(dice: Dice):
    options = {"min": dice.uniform(-3, 0.4), "max": dice.uniform(0.5, 3)}
    return Case([dice.tensor(dtypes=FLOAT)], "FakeQuant", options | {"numBits": dice.randint(2, 8)})
