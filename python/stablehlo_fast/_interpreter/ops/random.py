"""Random numbers. The specification fixes no bits; `rng_bit_generator` gives those of XLA's CPU."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..fault import Fault, reserve
from ..numerics import (
    F64,
    U64,
    Array,
    DType,
    as_ints,
    convert,
    from_bits,
    is_inexact,
    native,
    precise,
    to_bits,
    width_of,
)
from ..program import Frame, Op
from ..registry import kernel

_U32 = np.dtype(np.uint32)


@kernel("rng", framed=True, on_storage=True)
def rng(op: Op, frame: Frame, a: Array, b: Array, sizes: Array) -> Array:
    shape, generator = as_ints(sizes), frame.process.host.random
    reserve(shape, F64)
    if op.attributes["rng_distribution"] == "NORMAL":
        return convert(precise(a) + precise(b) * generator.standard_normal(shape), op.dtype)
    if not native(a) < native(b):
        raise Fault(f"the interval [{a}, {b}) is empty")
    if not is_inexact(op.dtype):
        drawn = generator.integers(int(a), int(b), shape, native(a).dtype)
        return convert(drawn, op.dtype)
    share = generator.random(shape)
    drawn = convert(precise(a) * (1 - share) + precise(b) * share, op.dtype)
    return np.where(native(drawn) < native(b), drawn, a)  # Rounding may have reached `b`.


@kernel("rng_bit_generator")
def rng_bit_generator(op: Op, state: Array) -> list[Array]:
    output = op.result_types[1]
    shape = [size or 0 for size in output.shape or ()]
    return generate_bits(op.attributes["rng_algorithm"], state, shape, output.dtype)


def generate_bits(algorithm: str, state: Array, shape: Sequence[int], dtype: DType) -> list[Array]:
    """The next state, and a tensor of random bits."""
    words = as_ints(np.ascontiguousarray(to_bits(state)).reshape(-1).view(U64))
    sizes = (2,) if algorithm == "THREE_FRY" else (2, 3)
    if len(words) not in sizes:
        raise Fault(f"the state of {algorithm} has {' or '.join(map(str, sizes))} 64-bit words")
    reserve(shape, U64)
    generate = _three_fry if algorithm == "THREE_FRY" else _philox
    following, bits = generate(words, list(shape), width_of(dtype) == 64)
    next_state = np.array(following, U64).view(state.dtype).reshape(state.shape)
    return [next_state, from_bits(bits, dtype)]


def _split(x: Array) -> list[Array]:
    return [x.astype(_U32), (x >> 32).astype(_U32)]


def _join(low: Array, high: Array) -> Array:
    return np.asarray(low.astype(U64) | (high.astype(U64) << 32))


def _three_fry(state: list[int], shape: list[int], is_wide: bool) -> tuple[list[int], Array]:
    # The two words of a block go side by side along the first even dimension, or the longest.
    full = shape or [1]
    dim = next((dim for dim, size in enumerate(full) if size % 2 == 0), full.index(max(full)))
    blocks = full if is_wide else [*full[:dim], (full[dim] + 1) // 2, *full[dim + 1 :]]
    count = math.prod(blocks)
    x, y = _split(np.arange(count, dtype=U64).reshape(blocks) + np.uint64(state[1]))
    keys = _split(np.array(state[0], U64))
    keys.append(keys[0] ^ keys[1] ^ 0x1BD11BDA)
    x, y = x + keys[0], y + keys[1]
    for group in range(1, 6):
        for distance in (13, 15, 26, 6) if group % 2 else (17, 29, 16, 24):
            x = x + y
            y = ((y << distance) | (y >> (32 - distance))) ^ x
        x, y = x + keys[group % 3], y + keys[(group + 1) % 3] + group
    if is_wide:
        bits = _join(x, y)
    else:
        paired = np.stack([x, y], dim + 1).reshape(*full[:dim], 2 * blocks[dim], *full[dim + 1 :])
        bits = paired.take(np.arange(full[dim]), dim)
    return [state[0], (state[1] + count) % 2**64], bits.reshape(shape)


def _philox(state: list[int], shape: list[int], is_wide: bool) -> tuple[list[int], Array]:
    size = math.prod(shape)
    count = -(-size // (2 if is_wide else 4))
    low, high = state[1], state[2 % len(state)]
    lows = np.arange(count, dtype=U64) + np.uint64(low)
    words = _split(lows) + _split(np.uint64(high) + (lows < low).astype(U64))
    keys = _split(np.array(state[0], U64))
    for _ in range(10):
        low0, high0 = _split(words[0].astype(U64) * 0xD2511F53)
        low1, high1 = _split(words[2].astype(U64) * 0xCD9E8D57)
        words = [high1 ^ words[1] ^ keys[0], low1, high0 ^ words[3] ^ keys[1], low0]
        keys = [keys[0] + 0x9E3779B9, keys[1] + 0xBB67AE85]
    if is_wide:
        words = [_join(*words[:2]), _join(*words[2:])]
    carry, low = divmod(low + count, 2**64)
    bits = np.stack(words, axis=1).reshape(-1)[:size].reshape(shape)
    return [state[0], low, (high + carry) % 2**64][: len(state)], bits
