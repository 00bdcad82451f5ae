"""The special functions of CHLO that NumPy lacks, on real f64 arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..numerics import F64, Array

# B2, B4, ..., for the Euler-Maclaurin formula.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6, -3617 / 510)
_SHIFT = 16  # Terms that are summed directly before an asymptotic series takes over.
_MAX_SHIFT = 1 << 16


def _each(function: Callable[[float], float], x: Array) -> Array:
    return np.fromiter(map(function, np.ravel(x).tolist()), F64, x.size).reshape(x.shape)


def erf(x: Array) -> Array:
    return _each(math.erf, x)


def erfc(x: Array) -> Array:
    return _each(math.erfc, x)


def lgamma(x: Array) -> Array:
    infinite = ((x <= 0) & (x == np.floor(x))) | (x > 2.5e305)  # Where math.lgamma raises.
    return np.where(infinite, np.inf, _each(math.lgamma, np.where(infinite, 1.0, x)))


def erf_inv(y: Array) -> Any:
    size = np.abs(y)
    # Winitzki's approximation has two digits, and each of Halley's steps triples them.
    log = np.log1p(-size) + np.log1p(size)
    middle = 2 / (math.pi * 0.147) + log / 2
    tail = np.sqrt(np.sqrt(middle * middle - log / 0.147) - middle)
    x = np.where(size < 0.01, size * math.sqrt(math.pi) / 2, tail)
    for _ in range(3):
        excess = np.where(size < 0.5, erf(x) - size, (1 - size) - erfc(x))
        step = excess * np.exp(x * x) * (math.sqrt(math.pi) / 2)
        x = x - step / (1 + x * step)
    return np.copysign(np.where(size == 1, np.inf, x), y)


def digamma(x: Array) -> Any:
    z = np.where(x < 0, 1 - x, x)
    far = z + _SHIFT
    series = sum(b / (2 * k) * far ** (-2.0 * k) for k, b in enumerate(_BERNOULLI, 1))
    value = np.log(far) - 0.5 / far - series - sum(1 / (z + k) for k in reversed(range(_SHIFT)))
    reflected = value - math.pi / np.tan(math.pi * (x - np.rint(x)))
    is_pole = (x <= 0) & (x == np.floor(x))
    return np.where(is_pole, np.nan, np.where(x < 0, reflected, value))


def zeta(s: Array, q: Array) -> Any:
    """Hurwitz's: the sum of (q + k) ** -s."""
    is_pole = (q <= 0) & (q == np.floor(q))
    is_undefined = (s < 1) | ((q <= 0) & (s != np.floor(s))) | ((q < -_MAX_SHIFT) & ~is_pole)
    shift = _SHIFT + math.ceil(np.max(-q, initial=0, where=(q >= -_MAX_SHIFT)))
    far = q + shift
    edge = np.float_power(far, -s)
    total = edge * (far / (s - 1) + 0.5)
    term = edge * s / (2 * far)
    for k, bernoulli in enumerate(_BERNOULLI, 1):
        total = total + bernoulli * term
        term = term * (s + 2 * k - 1) * (s + 2 * k) / (far * far * (2 * k + 1) * (2 * k + 2))
    total = np.where(edge == 0, 0.0, total)
    for k in reversed(range(shift)):
        total = total + np.float_power(q + k, -s)
    total = np.where(is_pole, np.where(s % 2 == 0, np.inf, np.nan), total)
    return np.where(s == 1, np.inf, np.where(is_undefined, np.nan, total))


def polygamma(n: Array, x: Array) -> Any:
    factorial = np.exp(lgamma(n + 1))
    value = np.where(n % 2 == 1, factorial, -factorial) * zeta(n + 1, x)
    return np.where((n < 0) | (n != np.floor(n)), np.nan, np.where(n == 0, digamma(x), value))


def bessel_i1e(x: Array) -> Any:
    """exp(-|x|) I1(x): by its power series below 25, and by its asymptotic one above."""
    size = np.abs(x)
    term = series = size / 2
    for k in range(1, 50):
        term = term * (size * size / (4 * k * (k + 1)))
        series = series + term
    term = asymptotic = 1 / (math.sqrt(2 * math.pi) * np.sqrt(size))
    for k in range(1, 25):
        term = term * (((2 * k - 1) ** 2 - 4) / (8 * k)) / size
        asymptotic = asymptotic + term
    return np.copysign(np.where(size < 25, series * np.exp(-size), asymptotic), x)
