"""Says why a valid module gives propagation nothing to do."""

from __future__ import annotations

from .. import _core
from .._error import Error
from .._module import Module


def why_unsharded(module: Module) -> Error | None:
    """Returns the cause and the way out if `module` has no mesh.

    As in Shardy, such a module goes through every pass; a caller decides whether to warn or raise.
    """
    native = module._native
    if _core.has_mesh(native):
        return None
    if _core.has_string(native, "mhlo.sharding"):
        return Error(
            "the module has only GSPMD's mhlo.sharding attributes and no sdy.mesh, so there is "
            "nothing to propagate; lower it with jax_use_shardy_partitioner on, or take "
            "01.before_propagation.mlir from an XLA dump",
            native.file,
        )
    return Error(
        "the module has no mesh (sdy.mesh), so there is nothing to propagate; give an argument a "
        "NamedSharding, or use with_sharding_constraint, and lower it again",
        native.file,
    )
