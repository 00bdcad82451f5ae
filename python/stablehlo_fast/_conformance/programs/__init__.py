"""The generators, one module for each family of ops. Importing a module registers them.

They leave out what the specification leaves to the implementation.
"""

from . import (  # noqa: F401
    collectives,
    control,
    conversion,
    elementwise,
    indexing,
    linalg,
    movement,
    reductions,
    unspecified,
)
