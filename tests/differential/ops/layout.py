"""Ops that move, cut or join dimensions."""

import math

from differential.ir import Type, array, i64


def resized(value, sizes):
    """The type of `value` with the dimensions in the dictionary `sizes` changed."""
    shape = tuple(sizes.get(d, size) for d, size in enumerate(value.shape))
    return Type(shape, value.type.element)


def smaller_sizes(b, shape):
    return [size and b.dice.choice([size, size, b.dice.divisor(size), size // 2]) for size in shape]


def reshape(b):
    x = b.tensor(None)
    dice, shape = b.dice, list(x.shape)
    if dice.chance(0.2):
        shape = dice.shuffled(shape)
    elif dice.chance(0.3) or not shape:
        shape = dice.factors(math.prod(shape), dice.randint(1, 4))
    else:
        start = dice.randrange(len(shape))
        run = slice(start, dice.randint(start + 1, len(shape)))
        shape[run] = dice.factors(math.prod(shape[run]), dice.randint(1, 3))
    b.op("reshape", [x], [Type(tuple(shape), x.type.element)])


def transpose(b):
    x = b.tensor(None)
    order = b.dice.shuffled(range(len(x.shape)))
    type = Type(tuple(x.shape[d] for d in order), x.type.element)
    b.op("transpose", [x], [type], permutation=array(order))


def broadcast(b):
    x = b.tensor(None)
    shape = [b.size() for _ in range(len(x.shape) + b.dice.randint(0, 2 - (len(x.shape) > 2)))]
    places = b.dice.sample(range(len(shape)), len(x.shape))
    if b.dice.chance(0.7):
        places.sort()
    for place, size in zip(places, x.shape, strict=True):
        if size != 1 or b.dice.chance(0.3):
            shape[place] = size
    type = Type(tuple(shape), x.type.element)
    b.op("broadcast_in_dim", [x], [type], broadcast_dimensions=array(places))


def bitcast(b):
    x = b.tensor()
    if x.shape[-1:] == (2,):
        b.op("bitcast_convert", [x], [Type(x.shape[:-1], "i64")])
    else:
        b.op("bitcast_convert", [x], [Type((*x.shape, 4), "i8")])


def reverse(b):
    x = b.tensor(None)
    b.op("reverse", [x], [x.type], dimensions=array(b.dice.subset(range(len(x.shape)))))


def _slice(b, x, limits, strides):
    shape = tuple(-(-limit // stride) for limit, stride in zip(limits, strides, strict=True))
    return b.op(
        "slice",
        [x],
        [Type(shape, x.type.element)],
        start_indices=array([0] * len(shape)),
        limit_indices=array(limits),
        strides=array(strides),
    )[0]


def slice_(b):
    x = b.tensor(None)
    _slice(b, x, smaller_sizes(b, x.shape), [b.dice.choice([1, 1, 1, 2]) for _ in x.shape])


def pad(b):
    x = b.tensor(filled=True)
    edges = [(0, 0, 0)] * 4 + [(1, -1, 0), (0, 2, 0), (2, 2, 0), (0, 0, 1), (0, 1, 1)]
    paddings = [b.dice.choice(edges) for _ in x.shape]
    shape = tuple(
        size + low + high + (size - 1) * interior
        for size, (low, high, interior) in zip(x.shape, paddings, strict=True)
    )
    low, high, interior = (array(padding[part] for padding in paddings) for part in range(3))
    b.op(
        "pad",
        [x, b.of_shape(())],
        [Type(shape)],
        edge_padding_low=low,
        edge_padding_high=high,
        interior_padding=interior,
    )


def concatenate(b):
    x = b.tensor(None, min_rank=1)
    joined = b.dice.randrange(len(x.shape))

    def part():
        source = x if b.dice.chance(0.6) else b.of_type(x.type)
        if b.dice.chance(0.5):
            return source
        limits = resized(x, {joined: (x.shape[joined] + 1) // 2}).shape
        return _slice(b, source, limits, [1] * len(limits))

    parts = [part() for _ in range(b.dice.randint(1, 3))]
    type = resized(x, {joined: sum(part.shape[joined] for part in parts)})
    b.op("concatenate", parts, [type], dimension=i64(joined))


def dynamic_slice(b):
    x = b.tensor(min_rank=1)
    sizes = tuple(smaller_sizes(b, x.shape))
    starts = [b.of_shape((), "i32") for _ in sizes]
    if b.dice.chance(0.5):
        b.op("dynamic_slice", [x, *starts], [Type(sizes)], slice_sizes=array(sizes))
    else:
        b.op("dynamic_update_slice", [x, b.of_shape(sizes), *starts], [x.type])


def without_rule(b):
    x = b.tensor(min_rank=1)
    match b.dice.randrange(5):
        case 0:
            b.op("broadcast", [x], [Type((2, *x.shape))], broadcast_sizes=array([2]))
        case 1:
            b.op("get_dimension_size", [x], [Type((), "i32")], dimension=i64(0))
        case 2:
            shape = b.emit("other.shape", [x], [Type((len(x.shape),), "i32")])
            b.op("dynamic_reshape", [x, *shape], [x.type])
        case 3:
            b.op(b.dice.choice(["partition_id", "replica_id"]), [], [Type((), "ui32")])
        case 4:
            types = [resized(x, {len(x.shape) - 1: 0})]
            b.op("chlo.top_k", [x], [*types, Type(types[0].shape, "i32")], k=i64(0))
