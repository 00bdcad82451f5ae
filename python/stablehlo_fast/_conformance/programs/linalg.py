"""Products, convolutions, factorisations, transforms and batch normalisation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..._interpreter.numerics import precise
from ..case import Case, Tolerance
from ..elements import COMPLEX, DTYPES, SUMMABLE, WIDE_FLOATS, tensor_type, type_of
from ..maker import Maker, Operands, generates, ints, sizes, table

_ROUNDING = Tolerance(epsilons=16)
# Whether a sum of zeros is -0 depends on how often the initial value joins it, which is open.
_UP_TO_SIGN = Tolerance(ignores_zero_sign=True)


def _dot(batching: str, contracting: str) -> str:
    """Each argument has the dimensions of the left operand, a slash, and those of the right."""
    fields = [
        f"{side}_{role}_dimensions = [{dims}]"
        for role, both in (("batching", batching), ("contracting", contracting))
        for side, dims in zip(("lhs", "rhs"), both.split("/"), strict=True)
        if dims
    ]
    return f"dot_dimension_numbers = #stablehlo.dot<{', '.join(fields)}>"


@generates("dot_general", SUMMABLE)
def dot_general(make: Maker) -> Iterator[Case]:
    variants = {
        "matrices": ((3, 4), (4, 5), _dot("/", "1/0"), (3, 5)),
        "batched": ((3, 2, 4, 5), (5, 6, 2, 3), _dot("1/2", "3, 0/0, 3"), (2, 4, 6)),
        "vectors": ((70,), (70,), _dot("/", "0/0"), ()),
        "outer": ((3,), (2, 2), _dot("/", "/"), (3, 2, 2)),
        "empty_sum": ((3, 0), (0, 2), _dot("/", "1/0"), (3, 2)),
        "empty_result": ((0, 3), (3, 2), _dot("/", "1/0"), (0, 2)),
    }
    for variant, (lhs, rhs, attributes, result) in make.some(variants):
        operands = [make.summands(*lhs, terms=4), make.summands(*rhs, terms=4)]
        yield make.case(variant, operands, [make.tensor(*result)], attributes, (), _UP_TO_SIGN)
    if wider := {"i8": "i32", "bf16": "f32", "f8E4M3FN": "f32"}.get(make.type):
        operands = [make.of(make.random.randint(-100, 100, (4, 4))) for _ in range(2)]
        result = tensor_type((4, 4), DTYPES[wider])
        yield make.case(f"to_{wider}", operands, [result], _dot("/", "1/0"), (), _UP_TO_SIGN)
    if make.type in WIDE_FLOATS + COMPLEX:
        operands = [make.normal(5, 40), make.normal(40, 6)]
        yield make.case("normal", operands, [make.tensor(5, 6)], _dot("/", "1/0"), (), _ROUNDING)


class _Convolution(NamedTuple):
    lhs: tuple[int, ...]
    rhs: tuple[int, ...]
    result: tuple[int, ...]
    padding: Sequence[Sequence[int]] = ((0, 0),)
    window: str = ""
    layout: str = "[b, 0, f]x[0, i, o]->[b, 0, f]"
    feature_groups: int = 1
    batch_groups: int = 1


_CONVOLUTIONS = {
    "padded": _Convolution(
        (1, 3, 4, 2),
        (2, 2, 2, 3),
        (1, 3, 4, 3),
        [[1, 0], [0, 1]],
        layout="[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]",
    ),
    "strided": _Convolution(
        (2, 9, 2), (3, 2, 2), (2, 3, 2), [[-1, 2]], "window_strides = array<i64: 3>"
    ),
    "lhs_dilated": _Convolution(
        (1, 4, 2), (3, 2, 1), (1, 9, 1), [[2, 2]], "lhs_dilation = array<i64: 2>"
    ),
    "rhs_dilated": _Convolution(
        (1, 9, 2), (3, 2, 1), (1, 3, 1), window="rhs_dilation = array<i64: 3>"
    ),
    "reversed": _Convolution(
        (1, 5, 2), (3, 2, 2), (1, 3, 2), window="window_reversal = array<i1: true>"
    ),
    "feature_groups": _Convolution((2, 5, 6), (2, 2, 6), (2, 4, 6), feature_groups=3),
    "batch_groups": _Convolution((4, 5, 3), (2, 3, 4), (2, 4, 4), batch_groups=2),
    "permuted": _Convolution(
        (3, 5, 2, 4),
        (4, 2, 3, 3),
        (3, 4, 2, 3),
        [[0, 0], [0, 0]],
        layout="[f, 1, b, 0]x[o, 0, i, 1]->[0, f, b, 1]",
    ),
    "too_large": _Convolution((1, 2, 1), (3, 1, 1), (1, 0, 1)),
}


@generates("convolution dynamic_conv", SUMMABLE)
def convolution(make: Maker) -> Iterator[Case]:
    for variant, form in make.some(_CONVOLUTIONS):
        operands: Operands = [make.summands(*shape, terms=8) for shape in (form.lhs, form.rhs)]
        attributes = [
            f"dimension_numbers = #stablehlo.conv<{form.layout}>",
            f"feature_group_count = {form.feature_groups} : i64",
            f"batch_group_count = {form.batch_groups} : i64",
            form.window,
        ]
        if make.op == "dynamic_conv":
            operands.append(sizes(*form.padding))
        else:
            attributes.append(f"padding = {table(form.padding)}")
        listed = ", ".join(filter(None, attributes))
        yield make.case(variant, operands, [make.tensor(*form.result)], listed, (), _UP_TO_SIGN)


@generates("cholesky", WIDE_FLOATS + COMPLEX)
def cholesky(make: Maker) -> Iterator[Case]:
    """The other triangle is the implementation's, so it is masked."""
    root = precise(make.normal(2, 4, 4))
    a = make.of(root @ root.conj().mT + 4 * np.eye(4))
    type, mask = type_of(a), "tensor<2x4x4xi1>"
    for variant, triangle in (("lower", np.tril), ("upper", np.triu)):
        lines = [
            f"%0 = stablehlo.cholesky %a0, lower = {str(variant == 'lower').lower()} : {type}",
            f"%1 = stablehlo.select %a1, %0, %a0 : {mask}, {type}",
        ]
        arguments = [a, triangle(np.ones(a.shape, bool))]
        yield make.program(variant, arguments, lines, [("%1", type)], _ROUNDING)


@generates("triangular_solve", WIDE_FLOATS + COMPLEX)
def triangular_solve(make: Maker) -> Iterator[Case]:
    flags = ("true", "false")
    settings = list(product(flags, flags, ("ADJOINT", "NO_TRANSPOSE", "TRANSPOSE"), flags[::-1]))
    for left, lower, transpose, unit in settings[:: 1 if make.type in ("f32", "c64") else 15]:
        a = make.of(precise(make.normal(2, 3, 3)) / 2 + 3 * np.eye(3))
        b = make.normal(2, 3, 4) if left == "true" else make.normal(2, 4, 3)
        attributes = (
            f"left_side = {left}, lower = {lower}, unit_diagonal = {unit}, "
            f"transpose_a = #stablehlo<transpose {transpose}>"
        )
        words = ["left" if left == "true" else "right", "lower" if lower == "true" else "upper"]
        variant = "_".join([*words, transpose.lower(), *["unit"] * (unit == "true")])
        yield make.case(variant, [a, b], [type_of(b)], attributes, (), _ROUNDING)


@generates("fft", ("f32", "f64", *COMPLEX))
def fft(make: Maker) -> Iterator[Case]:
    for lengths in ((8,), (7,), (3, 6), (2, 3, 5)):
        x, name = make.normal(2, *lengths), "x".join(map(str, lengths))
        transforms = [("FFT", x, x), ("IFFT", x, x)]
        if make.kind == "float":
            # The inverse is defined only for the spectrum of a real signal.
            spectrum = np.fft.rfftn(precise(x), axes=range(1, x.ndim))
            spectrum = spectrum.astype(np.result_type(x, np.complex64))
            transforms = [("RFFT", x, spectrum), ("IRFFT", spectrum, x)]
        for kind, operand, result in transforms:
            attributes = f"fft_type = #stablehlo<fft_type {kind}>, fft_length = {ints(lengths)}"
            variant = f"{kind.lower()}_{name}"
            yield make.case(variant, [operand], [type_of(result)], attributes, (), _ROUNDING)


@generates("batch_norm_inference batch_norm_training batch_norm_grad", WIDE_FLOATS)
def batch_norm(make: Maker) -> Iterator[Case]:
    for variant, dim in make.some({"middle": 1, "first": 0, "last": 2}):
        x = make.normal(4, 3, 2)
        scale, offset, mean = (make.normal(x.shape[dim]) for _ in range(3))
        variance = make.of(make.random.uniform(0.5, 2, x.shape[dim]))
        operands = {
            "batch_norm_inference": [x, scale, offset, mean, variance],
            "batch_norm_training": [x, scale, offset],
            "batch_norm_grad": [x, scale, mean, variance, make.normal(*x.shape)],
        }[make.op]
        results = [type_of(x)] + [type_of(mean)] * (0 if make.op.endswith("inference") else 2)
        attributes = f"epsilon = 0.125 : f32, feature_index = {dim} : i64"
        yield make.case(variant, operands, results, attributes, (), _ROUNDING)
