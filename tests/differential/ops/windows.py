"""Ops that slide a window or index into a table."""

from typing import NamedTuple

from differential.ir import Type, array, fields, i64
from differential.ops.algebra import inputs_like


class Window(NamedTuple):
    size: int = 1
    stride: int = 1
    base_dilation: int = 1
    dilation: int = 1
    padding: tuple[int, int] = (0, 0)

    def positions(self, extent):
        padded = (extent and (extent - 1) * self.base_dilation + 1) + sum(self.padding)
        span = (self.size - 1) * self.dilation + 1
        return (padded - span) // self.stride + 1 if padded >= span else 0


def _window(dice, extent, dilated=True):
    if dice.chance(0.3):
        return Window()
    size = dice.choice([1, 2, 2, 3, 4, extent, extent // 2])
    return Window(
        max(1, min(size, extent)),
        dice.choice([1, 1, 2, 4]),
        *(2 if dilated and dice.chance(0.15) else 1 for _ in range(2)),
        dice.choice([(0, 0), (0, 0), (1, 1), (0, 1), (-1, 1)]),
    )


def _padding(windows):
    pairs = [list(window.padding) for window in windows]
    return f"dense<{pairs or ''}> : tensor<{len(pairs)}x2xi64>"


def _slide(b, x, dilated):
    """Returns the type of the windows' positions over `x`, and the attributes that say so."""
    windows = [_window(b.dice, extent, dilated) for extent in x.shape]
    attributes = {
        "window_dimensions": array(w.size for w in windows),
        "window_strides": array(w.stride for w in windows),
        "padding": _padding(windows),
    }
    if dilated:
        attributes["base_dilations"] = array(w.base_dilation for w in windows)
        attributes["window_dilations"] = array(w.dilation for w in windows)
    return Type(tuple(map(Window.positions, windows, x.shape))), attributes


def reduce_window(b):
    inputs = inputs_like(b, b.tensor(min_rank=1))
    type, attributes = _slide(b, inputs[0], dilated=b.dice.chance(0.5))
    operands = inputs + [b.of_shape(()) for _ in inputs]
    body = b.combiner(["f32"] * len(inputs))
    b.op("reduce_window", operands, [type] * len(inputs), [body], **attributes)


def select_and_scatter(b):
    x = b.tensor(min_rank=1)
    source, attributes = _slide(b, x, dilated=False)
    operands = [x, b.of_type(source), b.of_shape(())]
    regions = [b.comparator(1), b.combiner(["f32"])]
    b.op("select_and_scatter", operands, [x.type], regions, **attributes)


def convolution(b):
    dice, x = b.dice, b.tensor(min_rank=2, filled=True)
    spatial = [str(d) for d in range(len(x.shape) - 2)]
    layouts = [dice.shuffled([*spatial, *others]) for others in ("bf", "io", "bf")]
    extents = dict(zip(layouts[0], x.shape, strict=True))
    batch_groups = dice.divisor(extents["b"]) if dice.chance(0.25) else 1
    feature_groups = dice.divisor(extents["f"]) if batch_groups == 1 and dice.chance(0.4) else 1
    features = batch_groups * feature_groups * dice.choice([1, 2, b.size() or 1])
    windows = {label: _window(dice, extents[label]) for label in spatial}
    kernel = {label: window.size for label, window in windows.items()}
    kernel |= {"i": extents["f"] // feature_groups, "o": features}
    result = {label: window.positions(extents[label]) for label, window in windows.items()}
    result |= {"b": extents["b"] // batch_groups, "f": features}
    numbers = "#stablehlo.conv<[{}]x[{}]->[{}]>".format(*map(", ".join, layouts))
    b.op(
        "convolution",
        [x, b.of_shape(kernel[label] for label in layouts[1])],
        [Type(tuple(result[label] for label in layouts[2]))],
        dimension_numbers=numbers,
        batch_group_count=i64(batch_groups),
        feature_group_count=i64(feature_groups),
        window_strides=array(w.stride for w in windows.values()),
        lhs_dilation=array(w.base_dilation for w in windows.values()),
        rhs_dilation=array(w.dilation for w in windows.values()),
        padding=_padding(windows.values()),
    )


_GATHER_FIELDS = [
    "offset_dims",
    "collapsed_slice_dims",
    "operand_batching_dims",
    "start_indices_batching_dims",
    "start_index_map",
    "index_vector_dim",
]
_SCATTER_FIELDS = [
    "update_window_dims",
    "inserted_window_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims",
    "index_vector_dim",
]


def _index_into(b, table):
    """Returns indices, the type of the pieces, the slice sizes and the dimension numbers."""
    dice = b.dice
    roles = [dice.choice(["window", "window", "collapsed", "batching"]) for _ in table.shape]
    window, collapsed, batching = (
        [d for d, role in enumerate(roles) if role == wanted]
        for wanted in ("window", "collapsed", "batching")
    )
    sizes = [
        dice.choice([size, size, 1, dice.divisor(size)]) if d in window else 1
        for d, size in enumerate(table.shape)
    ]
    indexed = dice.shuffled(collapsed + dice.subset(window))
    # The dimensions of the indices: one of the table's, None for a free one, or the index vector.
    order = dice.shuffled(batching + [None] * dice.randint(0, 2 - (len(roles) > 2)))
    batch_shape = [b.size() if d is None else table.shape[d] for d in order]
    index_shape, vector = list(batch_shape), len(order)
    if len(indexed) != 1 or dice.chance(0.7):
        vector = dice.randint(0, len(order))
        order.insert(vector, "vector")
        index_shape.insert(vector, len(indexed))
    offsets = sorted(dice.sample(range(len(batch_shape) + len(window)), len(window)))
    for place, d in zip(offsets, window, strict=True):
        batch_shape.insert(place, sizes[d])
    numbers = [offsets, collapsed, batching, [order.index(d) for d in batching], indexed, vector]
    return b.of_shape(index_shape, "i32"), Type(tuple(batch_shape)), sizes, numbers


def gather(b):
    table = b.tensor(min_rank=1, filled=True)
    indices, pieces, sizes, numbers = _index_into(b, table)
    numbers = fields("stablehlo.gather", **dict(zip(_GATHER_FIELDS, numbers, strict=True)))
    b.op("gather", [table, indices], [pieces], dimension_numbers=numbers, slice_sizes=array(sizes))


def scatter(b):
    element = b.dice.choice(["f32", "f32", "f32", "i32", "i1"])
    tables = inputs_like(b, b.tensor(element, min_rank=1, filled=True))
    indices, pieces, _, numbers = _index_into(b, tables[0])
    numbers = fields("stablehlo.scatter", **dict(zip(_SCATTER_FIELDS, numbers, strict=True)))
    names = ["add", "multiply", "maximum", "minimum"]
    names += ["subtract"] if element == "f32" else ["and", "or", "xor"]
    body = b.combiner([element] * len(tables), b.dice.choice(names))
    if b.dice.chance(0.2):
        body.ops[-1].operands[-1] = body.arguments[-1]
    elif b.dice.chance(0.2):
        body.ops[0].name = f"stablehlo.{b.dice.choice(names)}"
    operands = [*tables, indices, *(b.of_shape(pieces.shape, element) for _ in tables)]
    b.op("scatter", operands, [t.type for t in tables], [body], scatter_dimension_numbers=numbers)
