"""Contractions, reductions and matrix decompositions."""

from differential.ir import Type, array, fields, i64
from differential.ops.layout import resized


def dot_general(b):
    dice, left = b.dice, b.tensor()
    roles = [dice.choice(["batch", "free", "free", "sum", "sum"]) for _ in left.shape]
    batch, summed = (
        dice.shuffled(d for d, role in enumerate(roles) if role == wanted)
        for wanted in ("batch", "sum")
    )
    # The right operand's dimensions: one of the left's, or None for a free one.
    order = dice.shuffled(batch + summed + [None] * dice.randint(0, 1 + (len(roles) < 2)))
    shape = [b.size() if d is None else left.shape[d] for d in order]
    result = [left.shape[d] for d in batch]
    result += [size for size, role in zip(left.shape, roles, strict=True) if role == "free"]
    result += [size for size, d in zip(shape, order, strict=True) if d is None]
    numbers = fields(
        "stablehlo.dot",
        lhs_batching_dimensions=batch,
        rhs_batching_dimensions=[order.index(d) for d in batch],
        lhs_contracting_dimensions=summed,
        rhs_contracting_dimensions=[order.index(d) for d in summed],
    )
    operands = [left, b.of_shape(shape)]
    b.op("dot_general", operands, [Type(tuple(result))], dot_dimension_numbers=numbers)


def dot(b):
    rows, columns = ([b.size()] * b.dice.chance(0.8) for _ in range(2))
    inner = b.size()
    operands = [b.of_shape([*rows, inner]), b.of_shape([inner, *columns])]
    b.op("dot", operands, [Type((*rows, *columns))])


def inputs_like(b, x):
    """The inputs of a variadic op."""
    return [x, b.of_type(x.type)] if b.dice.chance(0.25) else [x]


def reduce(b):
    inputs = inputs_like(b, b.tensor())
    shape, count = inputs[0].shape, len(inputs)
    reduced = b.dice.subset(range(len(shape)), 0.4)
    type = Type(tuple(size for d, size in enumerate(shape) if d not in reduced))
    operands = inputs + [b.of_shape(()) for _ in inputs]
    body = b.combiner(["f32"] * count, b.dice.choice(["add", "maximum"]))
    b.op("reduce", operands, [type] * count, [body], dimensions=array(reduced))


def sort(b):
    inputs = inputs_like(b, b.tensor(min_rank=1))
    dimension = i64(b.dice.randrange(-1, len(inputs[0].shape)))
    b.op("sort", inputs, [x.type for x in inputs], [b.comparator(len(inputs))], dimension=dimension)


def batch_norm(b):
    x = b.tensor(min_rank=1, filled=True)
    feature = b.dice.randrange(len(x.shape))
    vector = Type((x.shape[feature],))
    vectors = [b.of_type(vector) for _ in range(4)]
    attributes = {"epsilon": "0.5 : f32", "feature_index": i64(feature)}
    if b.dice.chance(0.8):
        b.op("batch_norm_inference", [x, *vectors], [x.type], **attributes)
    else:
        b.op("batch_norm_training", [x, *vectors[:2]], [x.type, vector, vector], **attributes)


def fft(b):
    kind = b.dice.choice(["FFT", "IFFT", "RFFT", "IRFFT"])
    x = b.tensor("f32" if kind == "RFFT" else "complex<f32>", min_rank=1, filled=True)
    *batch, last = x.shape
    real_last = max(1, 2 * (last - 1)) if kind == "IRFFT" else last
    lengths = [*batch, real_last][-b.dice.randint(1, 3) :]
    shape = (*batch, last // 2 + 1 if kind == "RFFT" else real_last)
    type = Type(shape, "f32" if kind == "IRFFT" else "complex<f32>")
    b.op("fft", [x], [type], fft_type=f"#stablehlo<fft_type {kind}>", fft_length=array(lengths))


def random_bits(b):
    x = b.tensor()
    if b.dice.chance(0.7):
        state = b.of_shape([2], "ui64")
        algorithm = "#stablehlo<rng_algorithm DEFAULT>"
        types = [state.type, Type(x.shape, "ui32")]
        b.op("rng_bit_generator", [state], types, rng_algorithm=algorithm)
    else:
        operands = [b.of_shape(()), b.of_shape(())]
        literal = f"dense<{list(x.shape) or ''}> : tensor<{len(x.shape)}xi64>"
        operands += b.emit("stablehlo.constant", [], [Type((len(x.shape),), "i64")], value=literal)
        b.op("rng", operands, [x.type], rng_distribution="#stablehlo<rng_distribution UNIFORM>")


def triangular(b):
    x = b.tensor(min_rank=2)
    left_side = b.dice.chance(0.5)
    side = x.shape[-2 if left_side else -1]
    square = b.of_shape([*x.shape[:-2], side, side])
    if b.dice.chance(0.2):
        b.op("cholesky", [square], [square.type], lower="true")
        return
    transpose = b.dice.choice(["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"])
    b.op(
        "triangular_solve",
        [square, x],
        [x.type],
        left_side=str(left_side).lower(),
        lower="true",
        unit_diagonal="false",
        transpose_a=f"#stablehlo<transpose {transpose}>",
    )


def decomposition(b):
    x = b.tensor(min_rank=2)
    *batch, rows, columns = x.shape
    per_row, per_column, diagonal = (Type((*batch, n)) for n in (rows, columns, min(rows, columns)))
    results = {
        "Cholesky": [x.type],
        "Eigh": [x.type, per_column],
        "Qr": [x.type, diagonal],
        "LuDecomposition": [x.type, diagonal, per_row],
        "ProductOfElementaryHouseholderReflectors": [x.type],
        "lapack_sgetrf_ffi": [x.type, diagonal],
    }
    target = b.dice.choice(list(results))
    operands = [x, b.of_type(diagonal)] if target.startswith("Product") else [x]
    b.op("custom_call", operands, results[target], call_target_name=f'"{target}"')


def top_k(b):
    x = b.tensor(min_rank=1)
    dimension = b.dice.randrange(len(x.shape))
    top = resized(x, {dimension: b.dice.divisor(x.shape[dimension])})
    target, operands = "mhlo.topk", [x]
    if b.dice.chance(0.5):
        target = "ApproxTopK"
        operands += [b.of_shape(x.shape, "i32"), b.of_shape(()), b.of_shape((), "i32")]
    b.op("custom_call", operands, [top, Type(top.shape, "i32")], call_target_name=f'"{target}"')


def with_own_rule(b):
    operands = [b.tensor(None) for _ in range(b.dice.randint(1, 3))]
    types = [b.tensor(None).type for _ in range(b.dice.randint(1, 2))]
    rule = b.rule_attribute(operands, types)
    if b.dice.chance(0.8):
        b.op("custom_call", operands, types, call_target_name='"kernel"', **rule)
    else:
        b.op("other.kernel", operands, types, **rule)
