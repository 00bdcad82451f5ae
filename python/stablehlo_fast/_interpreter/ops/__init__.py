"""The kernels, one module for each family of ops. Importing a module registers its kernels."""

from . import (  # noqa: F401
    arithmetic,
    bitwise,
    checks,
    chlo,
    collectives,
    contraction,
    control,
    conversion,
    custom_calls,
    indexing,
    linalg,
    movement,
    random,
    reductions,
    sdy,
    sorting,
    transcendental,
    windows,
)
