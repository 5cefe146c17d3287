"""Random cases of the ops that move, pick or make elements without arithmetic."""

import math

import numpy as np

from .dice import NUMBERS, Dice, cases_for, constant
from .model import Case


def inserted(sizes, axis: int, size: int) -> list[int]:
    """`axis` counts in the longer shape, also from its end."""
    return np.insert(np.asarray(sizes, int), axis % (len(sizes) + 1), size).tolist()


def resized(sizes, axis: int, size: int) -> list[int]:
    return inserted(np.delete(sizes, axis), axis, size)


@cases_for("RESHAPE")
def reshape(dice: Dice):
    x = dice.tensor()
    shape = resized(dice.sample(x.shape, x.ndim), dice.axis(x.ndim), -1)
    return dice.choice([Case([x, constant(shape)]), Case([x], "Reshape", {"newShape": shape})])


@cases_for("SQUEEZE")
def squeeze(dice: Dice):
    x = dice.tensor()
    axis = dice.axis(x.ndim + 1)
    return Case([np.expand_dims(x, axis)], "Squeeze", {"squeezeDims": [axis] * dice.flag()})


@cases_for("EXPAND_DIMS")
def expand_dims(dice: Dice):
    x = dice.tensor(0)
    return Case([x, constant(dice.axis(x.ndim + 1))])


@cases_for("SHAPE", table="Shape", options={"outType": 2})
@cases_for("RANK", table="", options={})
def describe(dice: Dice, table, options):
    return Case([dice.tensor()], table, options, [np.int32])


@cases_for("BROADCAST_ARGS")
def broadcast_args(dice: Dice):
    shape = dice.shape()
    return Case([np.array(dice.narrowed(shape) or [1], np.int32) for _ in range(2)])


@cases_for("BROADCAST_TO")
def broadcast_to(dice: Dice):
    shape = dice.shape(1, 6)
    return Case([dice.values(dice.narrowed(shape), dice.choice(NUMBERS)), constant(shape)])


@cases_for("TRANSPOSE")
def transpose(dice: Dice):
    x = dice.tensor(1, 5, (*NUMBERS, np.int8, np.int16))
    return Case([x, constant(dice.sample(range(x.ndim), x.ndim))])


@cases_for("TILE")
def tile(dice: Dice):
    x = dice.tensor()
    return Case([x, constant([dice.randint(1, 3) for _ in x.shape])])


@cases_for("REVERSE_V2")
def reverse(dice: Dice):
    x = dice.tensor()
    return Case([x, constant([dice.axis(x.ndim)])])


@cases_for("REVERSE_SEQUENCE")
def reverse_sequence(dice: Dice):
    x = dice.tensor(2)
    batch, time = dice.sample(range(x.ndim), 2)
    lengths = constant([dice.randint(0, x.shape[time]) for _ in range(x.shape[batch])])
    return Case([x, lengths], "ReverseSequence", {"seqDim": time, "batchDim": batch})


@cases_for("PAD", has_value=False)
@cases_for("PADV2", has_value=True)
def pad(dice: Dice, has_value):
    x = dice.tensor(1, 5)
    margins = constant(dice.values([x.ndim, 2], np.int32, 0, 3))
    return Case([x, margins] + [constant([3], x.dtype)] * has_value)


@cases_for("MIRROR_PAD")
def mirror_pad(dice: Dice):
    x, is_symmetric = dice.tensor(), dice.flag()
    margins = [[dice.randint(0, size - 1 + is_symmetric) for _ in range(2)] for size in x.shape]
    return Case([x, constant(margins)], "MirrorPad", {"mode": int(is_symmetric)})


@cases_for("SPACE_TO_DEPTH", table="SpaceToDepth", powers=[0, 1, 1, 0])
@cases_for("DEPTH_TO_SPACE", table="DepthToSpace", powers=[0, 0, 0, 2])
def space_and_depth(dice: Dice, table, powers):
    block = dice.randint(1, 3)
    shape = [size * block**power for size, power in zip(dice.shape(4, 4), powers, strict=True)]
    return Case([dice.values(shape, dice.choice(NUMBERS))], table, {"blockSize": block})


@cases_for("SPACE_TO_BATCH_ND", to_batch=True)
@cases_for("BATCH_TO_SPACE_ND", to_batch=False)
def space_and_batch(dice: Dice, to_batch):
    blocks = [dice.randint(1, 3) for _ in range(dice.randint(1, 2))]
    margins = dice.values([len(blocks), 2], np.int32, 0, 3)
    batch, sizes = dice.randint(1, 2), [dice.randint(5, 7) for _ in blocks]
    if to_batch:
        sizes = np.multiply(sizes, blocks) - margins.sum(1)
    else:
        batch *= math.prod(blocks)
    x = dice.values([batch, *sizes, dice.channels()])
    return Case([x, constant(blocks), constant(margins)])


@cases_for("SLICE")
def slice_box(dice: Dice):
    x = dice.tensor(1, 5)
    first = [dice.randrange(size) for size in x.shape]
    sizes = [
        dice.choice([-1, dice.randint(1, size - f)]) for size, f in zip(x.shape, first, strict=True)
    ]
    return Case([x, constant(first), constant(sizes)])


@cases_for("STRIDED_SLICE")
def strided_slice(dice: Dice):
    x = dice.tensor()
    sizes = list(x.shape)
    options = dict.fromkeys(["beginMask", "endMask", "shrinkAxisMask"], 0)
    special = dice.choice(["", "ellipsisMask", "newAxisMask"])
    at = dice.randrange(x.ndim)
    if special:
        options[special] = 1 << at
        sizes[at : at + (special == "ellipsisMask") * dice.randint(1, 2)] = [1]
    entries = []
    for entry, size in enumerate(sizes):
        low, high = sorted(dice.sample(range(size + 1), 2))
        step = dice.choice([1, 1, 2, -1, -3])
        begin, end = (low, high) if step > 0 else (high - 1 - size, low - 1 - size)
        mask = dice.choice(["", "", "beginMask", "endMask", "shrinkAxisMask"])
        if mask and not (special and entry == at):
            options[mask] |= 1 << entry
        entries.append((begin, end, 1 if mask == "shrinkAxisMask" else step))
    return Case([x, *map(constant, zip(*entries, strict=True))], "StridedSlice", options)


@cases_for("DYNAMIC_UPDATE_SLICE")
def dynamic_update_slice(dice: Dice):
    x = dice.tensor()
    update = dice.values([dice.randint(1, size) for size in x.shape], x.dtype)
    return Case([x, update, dice.values([x.ndim], np.int32, -2, 6)])


@cases_for("SPLIT", is_even=True)
@cases_for("SPLIT_V", is_even=False)
def split(dice: Dice, is_even):
    shape, count, dtype = dice.shape(), dice.randint(1, 4), dice.choice([np.float32, np.int32])
    axis = dice.axis(len(shape))
    sizes = [shape[axis] if is_even else dice.randint(1, 5) for _ in range(count)]
    x = dice.values(resized(shape, axis, sum(sizes)), dtype)
    if is_even:
        return Case([constant(axis), x], "Split", {"numSplits": count}, [dtype] * count)
    operands = [x, constant(resized(sizes, dice.axis(count), -1)), constant(axis)]
    return Case(operands, "SplitV", {"numSplits": count}, [dtype] * count)


@cases_for("UNPACK")
def unpack(dice: Dice):
    x = dice.tensor(2, dtypes=(np.float32, np.int32))
    axis = dice.axis(x.ndim)
    return Case([x], "Unpack", {"num": x.shape[axis], "axis": axis}, [x.dtype] * x.shape[axis])


@cases_for("PACK")
def pack(dice: Dice):
    shape, dtype, count = dice.shape(0), dice.choice(NUMBERS), dice.randint(1, 4)
    options = {"valuesCount": count, "axis": dice.axis(len(shape) + 1)}
    return Case([dice.values(shape, dtype) for _ in range(count)], "Pack", options)


@cases_for("CONCATENATION")
def concatenation(dice: Dice):
    shape, dtype = dice.shape(), dice.choice((*NUMBERS, np.bool_))
    axis = dice.axis(len(shape))
    sizes = [dice.randint(1, 9) for _ in range(dice.randint(1, 4))]
    pieces = [dice.values(resized(shape, axis, size), dtype) for size in sizes]
    return Case(pieces, "Concatenation", {"axis": axis})


@cases_for("GATHER")
def gather(dice: Dice):
    x = dice.tensor()
    axis = dice.axis(x.ndim)
    batch = dice.randint(0, axis % x.ndim)
    shape = [*x.shape[:batch], *dice.shape(0, 1)]
    indices = dice.values(shape, dice.choice([np.int32, np.int64]), 0, x.shape[axis])
    return Case([x, indices], "Gather", {"axis": axis, "batchDims": batch})


@cases_for("EMBEDDING_LOOKUP")
def embedding_lookup(dice: Dice):
    table = dice.weights(dice.shape(2))
    ids = dice.values(dice.shape(1, 1), np.int32, 0, len(table.value))
    return Case([ids, table], results=[np.float32])


def coordinates(dice: Dice, leading: list[int], sizes) -> np.ndarray:
    return np.stack([dice.values(leading, np.int32, 0, size) for size in sizes], -1)


@cases_for("GATHER_ND")
def gather_nd(dice: Dice):
    x = dice.tensor()
    return Case([x, coordinates(dice, dice.shape(0, 2), x.shape[: dice.randint(1, x.ndim)])])


@cases_for("SCATTER_ND")
def scatter_nd(dice: Dice):
    shape, leading = dice.shape(), dice.shape(1, 2)
    depth = dice.randint(1, len(shape))
    updates = dice.values(leading + shape[depth:], dice.choice(NUMBERS))
    operands = [coordinates(dice, leading, shape[:depth]), updates, constant(shape)]
    return Case(operands, results=[updates.dtype])


@cases_for("SPARSE_TO_DENSE")
def sparse_to_dense(dice: Dice):
    shape, count, dtype = dice.shape(), dice.randint(1, 5), dice.choice(NUMBERS)
    values = dice.values([count], dtype)
    operands = [coordinates(dice, [count], shape), constant(shape), values, constant(7, dtype)]
    return Case(operands, "SparseToDense", results=[dtype])


@cases_for("FILL")
def fill(dice: Dice):
    value = dice.tensor(0, 0, (*NUMBERS, np.bool_))
    return Case([constant(dice.shape()), value], results=[value.dtype])


@cases_for("RANGE")
def value_range(dice: Dice):
    dtype, start, step = dice.choice(NUMBERS), dice.uniform(-9, 9), dice.choice([1, 2.3, -3.1])
    return Case([dtype(start), dtype(start + step * dice.uniform(2, 20)), dtype(step)])


@cases_for("ONE_HOT")
def one_hot(dice: Dice):
    indices, dtype = dice.values(dice.shape(1, 3), np.int32, -1, 6), dice.choice(NUMBERS)
    operands = [indices, constant(5), constant(3, dtype), constant(-1, dtype)]
    return Case(operands, "OneHot", {"axis": dice.randint(-1, indices.ndim)}, [dtype])


@cases_for("MATRIX_DIAG")
def matrix_diag(dice: Dice):
    return Case([dice.tensor(1, 3)])


@cases_for("MATRIX_SET_DIAG")
def matrix_set_diag(dice: Dice):
    x = dice.tensor(2)
    return Case([x, dice.values([*x.shape[:-2], min(x.shape[-2:])], x.dtype)])
