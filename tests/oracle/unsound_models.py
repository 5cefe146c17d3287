"""Sound one-op models, and the faults that are planted in them."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from kernel_cases.model import Case, Operand

Model = tuple[str, Case]
SHAPE = (1, 4, 4, 4)
CHANNELS = 6


def activation(dtype=np.int8, reach=4.0, shape=SHAPE, offset=0) -> Operand:
    """Seeded values that fill about -reach to reach."""
    random = np.random.default_rng([*shape, int(reach * 100)])
    if dtype == np.float32:
        return Operand(random.uniform(-reach, reach, shape).astype(dtype))
    limits = np.iinfo(dtype)
    middle = (limits.min + limits.max + 1) // 2
    values = random.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)
    scale = reach / (limits.max - middle)
    return Operand(values, scales=[scale], zero_points=[middle + offset])


def integers(*values) -> Operand:
    return Operand(np.array(values, np.int32), is_constant=True)


def layer(op="CONV_2D", dtype=np.int8, per_axis=True, inputs=4) -> Model:
    strides = {"strideW": 1, "strideH": 1}
    table, options, shape, axis = {
        "CONV_2D": ("Conv2D", strides, (CHANNELS, 1, 1, inputs), 0),
        "TRANSPOSE_CONV": ("TransposeConv", strides, (CHANNELS, 1, 1, inputs), 0),
        "FULLY_CONNECTED": ("FullyConnected", {}, (CHANNELS, inputs), 0),
        "DEPTHWISE_CONV_2D": (
            "DepthwiseConv2D",
            strides | {"depthMultiplier": 1},
            (1, 2, 2, CHANNELS),
            3,
        ),
    }[op]
    outer = (8,) if op == "FULLY_CONNECTED" else SHAPE[:3]
    source = activation(dtype, shape=(*outer, CHANNELS if axis else inputs))
    random = np.random.default_rng(1)
    scales = (np.linspace(0.002, 0.004, CHANNELS) if per_axis else np.array([0.003])).tolist()
    shift = 128 if dtype == np.uint8 else 0
    stored = (random.integers(-100, 100, shape) + shift).astype(np.uint8 if shift else np.int8)
    zeros = [0] * len(scales)
    weights = Operand(stored, True, False, scales, [shift] * len(scales), axis if per_axis else 0)
    real = np.linspace(-1, 1, CHANNELS)
    if dtype == np.float32:
        bias = Operand(real.astype(dtype), True)
    else:
        products = np.array(scales) * source.scales[0]
        wide = np.int64 if dtype == np.int16 else np.int32
        bias = Operand((real / products).round().astype(wide), True, False, list(products), zeros)
    operands = [source, weights, bias]
    if op == "TRANSPOSE_CONV":
        operands = [integers(*outer, CHANNELS), weights, source, bias]
    return op, Case(operands, table, options, [activation(dtype, 6, (*outer, CHANNELS))])


def binary(op="ADD", dtype=np.int8) -> Model:
    table = {"SQUARED_DIFFERENCE": ""}.get(op, op.capitalize())
    reach = 50 if op == "SQUARED_DIFFERENCE" else 12
    operands = [activation(dtype, 4), activation(dtype, 3)]
    return op, Case(operands, table, {}, [activation(dtype, reach)])


def fixed(op, dtype=np.int8) -> Model:
    scale, zero = {"LOG_SOFTMAX": (1 / 16, 127), "TANH": (1 / 128, 0)}.get(op, (1 / 256, -128))
    if op == "L2_NORMALIZATION":
        scale, zero = 1 / 128, 0
    if dtype == np.int16:
        scale, zero = 1 / 32768, 0
    zero += 128 if dtype == np.uint8 else 0
    table, options = {
        "SOFTMAX": ("Softmax", {"beta": 1.0}),
        "L2_NORMALIZATION": ("L2Norm", {}),
    }.get(op, ("", {}))
    result = Operand(np.zeros(SHAPE, dtype), scales=[scale], zero_points=[zero])
    return op, Case([activation(dtype)], table, options, [result])


def movers(dtype=np.int8) -> dict:
    """The ops whose ports share one scale: operands, table, options and the result's shape."""
    x, y = activation(dtype), activation(dtype)
    y.value = y.value[:, ::-1].copy()
    value = Operand(np.array(5, dtype), True, False, list(x.scales), list(x.zero_points))
    pool = {"strideW": 2, "strideH": 2, "filterWidth": 2, "filterHeight": 2}
    padding = integers([0, 0], [1, 1], [1, 1], [0, 0])
    begin, end, no_crop = integers(0, 0, 0, 0), integers(1, 2, 2, 4), integers([0, 0], [0, 0])
    return {
        "CONCATENATION": ([x, y], "Concatenation", {"axis": 3}, (1, 4, 4, 8)),
        "PACK": ([x, y], "Pack", {"valuesCount": 2}, (2, *SHAPE)),
        "UNPACK": ([x], "Unpack", {"num": 1}, SHAPE[1:]),
        "EXPAND_DIMS": ([x, integers(0)], "", {}, (1, *SHAPE)),
        "MIRROR_PAD": ([x, padding], "MirrorPad", {}, (1, 6, 6, 4)),
        "FILL": ([integers(*SHAPE), value], "", {}, SHAPE),
        "SPACE_TO_BATCH_ND": ([x, integers(2, 2), no_crop], "", {}, (4, 2, 2, 4)),
        "BATCH_TO_SPACE_ND": ([x, integers(1, 1), no_crop], "", {}, SHAPE),
        "REDUCE_MAX": ([x, integers(3)], "Reducer", {}, SHAPE[:3]),
        "REDUCE_MIN": ([x, integers(3)], "Reducer", {}, SHAPE[:3]),
        "PADV2": ([x, padding, value], "", {}, (1, 6, 6, 4)),
        "PAD": ([x, padding], "", {}, (1, 6, 6, 4)),
        "MAX_POOL_2D": ([x], "Pool2D", pool, (1, 2, 2, 4)),
        "AVERAGE_POOL_2D": ([x], "Pool2D", pool, (1, 2, 2, 4)),
        "RESHAPE": ([x, integers(4, 16)], "", {}, (4, 16)),
        "SQUEEZE": ([x], "Squeeze", {}, SHAPE[1:]),
        "TRANSPOSE": ([x, integers(0, 2, 1, 3)], "", {}, SHAPE),
        "SLICE": ([x, begin, end], "", {}, (1, 2, 2, 4)),
        "STRIDED_SLICE": ([x, begin, end, integers(1, 1, 1, 1)], "StridedSlice", {}, (1, 2, 2, 4)),
        "SPLIT": ([integers(3), x], "Split", {"numSplits": 1}, SHAPE),
        "GATHER": ([x, integers(0, 0)], "Gather", {}, (2, 4, 4, 4)),
        "TILE": ([x, integers(2, 1, 1, 1)], "", {}, (2, 4, 4, 4)),
        "RESIZE_BILINEAR": ([x, integers(4, 4)], "ResizeBilinear", {}, SHAPE),
        "RESIZE_NEAREST_NEIGHBOR": ([x, integers(8, 8)], "ResizeNearestNeighbor", {}, (1, 8, 8, 4)),
        "MAXIMUM": ([x, y], "", {}, SHAPE),
        "MINIMUM": ([x, y], "", {}, SHAPE),
    }


def mover(op, dtype=np.int8) -> Model:
    operands, table, options, shape = movers(dtype)[op]
    return op, Case(operands, table, options, [activation(dtype, 4, shape)])


def matmul(dtype=np.int16) -> Model:
    second = activation(dtype, 0.4, (4, 5))
    second.is_constant = True
    result = activation(dtype, 6, (3, 5))
    return "BATCH_MATMUL", Case([activation(dtype, 4, (3, 4)), second], "BatchMatMul", {}, [result])


def total() -> Model:
    source = activation(np.int16)
    source.value //= 4
    return "SUM", Case([source, integers(3)], "Reducer", {}, [activation(np.int16, 4, SHAPE[:3])])


def unary(op, source, result) -> Model:
    return op, Case([activation(source)], results=[activation(result, 5)])


@dataclass
class Fault:
    check: str
    severity: str
    model: Model
    # An operand's position, or "result".
    port: int | str
    change: Callable[[Operand], object]
    # The file no longer says what was meant, so the sound model does.
    garbles: bool = False
    is_fixable: bool = True

    def planted(self) -> Model:
        op, case = copy.deepcopy(self.model)
        self.change(case.results[0] if self.port == "result" else case.operands[self.port])
        return op, case

    def __str__(self) -> str:
        op, case = self.planted()
        port = case.results[0] if self.port == "result" else case.operands[self.port]
        return f"{self.check} {op} {self.port}: {port.value.dtype} {port.scales} {port.zero_points}"


def setting(**fields):
    return lambda operand: vars(operand).update(fields)


def scaled(factor):
    return lambda operand: setattr(operand, "scales", [s * factor for s in operand.scales])


def shifted(amount):
    return lambda operand: setattr(
        operand, "zero_points", [z + amount for z in operand.zero_points]
    )


def first_scale(scale, zeroes=False):
    def change(operand):
        operand.scales[0] = scale
        if zeroes:
            operand.value[0] = 0

    return change


def first_value(value):
    return lambda operand: operand.value.reshape(-1).put(0, value)


def along(axis):
    def change(operand):
        count = operand.value.shape[axis]
        scales = np.linspace(0.5, 1, count) * operand.scales[-1]
        vars(operand).update(axis=axis, scales=scales.tolist(), zero_points=[0] * count)

    return change


def retyped(dtype):
    """About the same real values."""

    def change(operand):
        reach = operand.scales[0] * np.iinfo(operand.value.dtype).max if operand.scales else 4
        vars(operand).update(
            vars(activation(dtype, reach, operand.value.shape)), is_constant=operand.is_constant
        )

    return change


def stored_as(dtype):
    def change(operand):
        if dtype == np.float32:
            operand.value = operand.value * np.array(operand.scales)
            operand.scales = operand.zero_points = []
        operand.value = operand.value.astype(dtype)

    return change


FC, DEPTHWISE, TRANSPOSED = "FULLY_CONNECTED", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"
DENSE = layer(FC, per_axis=False)
UNSIGNED = layer(dtype=np.uint8, per_axis=False)
FIXED = ["SOFTMAX", "LOGISTIC", "LOG_SOFTMAX", "L2_NORMALIZATION"]


def errors(check, *rows, **options):
    return [Fault(check, "error", *row, **options) for row in rows]


def warnings(check, *rows, **options):
    return [Fault(check, "warning", *row, **options) for row in rows]


FAULTS = [
    *errors(
        "invalid-scale",
        *[(layer(), 1, first_scale(scale)) for scale in (0, -0.002, np.nan, np.inf)],
        (DENSE, 0, first_scale(0)),
        (fixed("SOFTMAX"), "result", first_scale(np.nan)),
        (mover("CONCATENATION"), 1, setting(scales=[])),
        garbles=True,
    ),
    *errors(
        "invalid-scale",
        (DENSE, "result", first_scale(0)),
        (DENSE, 1, setting(scales=[])),
        (binary(), 0, setting(scales=[])),
        (binary("MUL"), "result", first_scale(0)),
        garbles=True,
        is_fixable=False,
    ),
    *warnings("invalid-scale", (layer(), 2, first_scale(np.nan)), garbles=True),
    *errors("invalid-scale", (DENSE, 2, first_scale(np.nan)), garbles=True),
    *errors(
        "invalid-zero-point",
        *[(layer(op), 1, shifted(20)) for op in ("CONV_2D", DEPTHWISE, TRANSPOSED, FC)],
        (layer(per_axis=False), 1, shifted(20)),
        (layer(DEPTHWISE, per_axis=False), 1, shifted(20)),
        (layer(FC, np.float32, per_axis=False), 1, shifted(20)),
        (layer(per_axis=False), 2, shifted(5000)),
        (DENSE, 2, shifted(5000)),
        (layer(dtype=np.int16), 0, shifted(9)),
        (binary(dtype=np.int16), "result", shifted(9)),
        (binary("SUB"), 0, shifted(200)),
        (binary("SUB"), "result", shifted(-130)),
    ),
    *errors(
        "invalid-quant-axis",
        (layer(DEPTHWISE), 2, setting(axis=3)),
        (layer(), 1, setting(axis=3)),
        (layer(), 1, setting(axis=-1)),
        (DENSE, 1, setting(axis=2)),
        (layer(), 1, setting(zero_points=[0])),
        (binary("MUL", np.float32), 0, setting(scales=[1.0], zero_points=[0], axis=5)),
        garbles=True,
    ),
    *errors("invalid-quant-axis", (layer(), 1, along(3)), (layer(FC), 1, along(1))),
    *errors(
        "invalid-quant-axis",
        (layer(inputs=CHANNELS), 1, setting(axis=3)),
        (binary(), 1, along(3)),
        is_fixable=False,
    ),
    *errors(
        "same-scale-violation",
        *[(mover(op), "result", scaled(2)) for op in movers()],
        (mover("CONCATENATION"), 1, scaled(1.0001)),
        (mover("PADV2"), 2, scaled(1.0001)),
        (mover("CONCATENATION", np.int16), 0, scaled(0.5)),
        (mover("RESHAPE", np.uint8), "result", shifted(9)),
    ),
    *warnings("same-scale-violation", (mover("RESHAPE"), "result", scaled(1.001))),
    *errors(
        "fixed-range-violation",
        *[(fixed(op), "result", scaled(2)) for op in FIXED],
        *[(fixed(op), "result", shifted(-1)) for op in FIXED[2:]],
        *[(fixed(op, np.uint8), "result", shifted(-1)) for op in FIXED[2:]],
        *[(fixed(op, np.int16), "result", scaled(2)) for op in ("SOFTMAX", "LOGISTIC", "TANH")],
        (fixed("SOFTMAX"), "result", shifted(1)),
        (fixed("LOGISTIC"), "result", scaled(1.0001)),
    ),
    *warnings(
        "fixed-range-violation",
        (fixed("TANH"), "result", scaled(2)),
        (fixed("LOGISTIC"), "result", shifted(1)),
    ),
    *errors(
        "bias-scale-mismatch",
        (DENSE, 2, scaled(30)),
        (DENSE, 2, scaled(2)),
        (UNSIGNED, 2, scaled(30)),
        *[(layer(op), 2, scaled(2)) for op in ("CONV_2D", DEPTHWISE, FC)],
        (layer(TRANSPOSED), 3, scaled(2)),
        (layer(dtype=np.int16), 2, scaled(2)),
    ),
    *warnings("bias-scale-mismatch", (layer(), 2, scaled(1.0001))),
    *errors(
        "bias-overflow", (layer(), 2, first_value(2**31 - 1)), (layer(FC), 2, first_value(-(2**31)))
    ),
    *errors(
        "rescale-out-of-range",
        (binary(), "result", scaled(1e-7)),
        (binary(dtype=np.int16), "result", scaled(1e-5)),
        (binary("SQUARED_DIFFERENCE"), "result", scaled(1e-7)),
    ),
    *warnings(
        "rescale-out-of-range",
        (binary("SUB"), "result", scaled(1e-4)),
        (binary("MUL"), "result", scaled(1e-5)),
        is_fixable=False,
    ),
    *errors(
        "type-mismatch",
        (layer(), 2, stored_as(np.float32)),
        (layer(), 2, stored_as(np.int64)),
        (layer(DEPTHWISE, np.int16), 2, stored_as(np.int32)),
        (layer(), "result", retyped(np.uint8)),
        (layer(), "result", retyped(np.float32)),
        (layer(), 0, retyped(np.float32)),
        (DENSE, 1, stored_as(np.float32)),
        (UNSIGNED, 1, retyped(np.int8)),
        (matmul(), 1, retyped(np.int8)),
        (mover("CONCATENATION"), 1, retyped(np.float32)),
        (mover("CONCATENATION"), 1, retyped(np.uint8)),
        (binary(), 1, retyped(np.uint8)),
        (binary("MUL"), 1, retyped(np.float32)),
        (unary("QUANTIZE", np.int8, np.int8), "result", retyped(np.int16)),
        (total(), "result", scaled(2)),
        (unary("SIN", np.float32, np.float32), 0, retyped(np.int8)),
    ),
]
