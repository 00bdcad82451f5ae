"""The modules that the benchmarks run on. They are generated, so nothing large is stored."""

from __future__ import annotations

import functools

from . import models

NAMES = (
    "transformer-4",
    "transformer-32",
    "transformer-256",
    "transformer-1360",
    "mixture_of_experts-32",
    "conflicts-32",
)


@functools.cache
def text_of(name: str) -> str:
    """`name` is a model and a number of layers: `transformer-32`."""
    model, layers = name.split("-")
    text: str = getattr(models, model)(int(layers))
    return text
