"""A report's output shardings as JAX objects."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from .._error import Error

if TYPE_CHECKING:
    from .records import Spec
    from .report import Report


class JaxSource(NamedTuple):
    """What a `Lowered` or an `Exported` knows and its module does not."""

    out_tree: Any
    meshes: tuple[Any, ...]


def jax_source(source: object) -> JaxSource | None:
    out_tree = getattr(source, "out_tree", None)
    if out_tree is None:
        return None
    # JAX has no public way to ask a Lowered for its mesh; without one, the default is abstract.
    arguments = getattr(getattr(source, "_lowering", None), "compile_args", {})
    shardings = [*arguments.get("in_shardings", ()), *arguments.get("out_shardings", ())]
    shardings += arguments.get("intermediate_shardings") or ()
    meshes = [arguments.get("context_mesh"), *(getattr(one, "mesh", None) for one in shardings)]
    return JaxSource(out_tree, tuple({id(mesh): mesh for mesh in meshes if mesh}.values()))


def named_shardings(report: Report, mesh: Any) -> Any:
    try:
        from jax import sharding
    except ImportError:
        raise Error("out_shardings() needs jax: pip install 'stablehlo-fast[jax]'") from None
    if not report.meshes:
        raise Error("the module has no mesh, so its outputs have no NamedSharding")

    def mesh_for(axes: dict[str, int]) -> Any:
        if mesh is None:
            known = report._jax.meshes if report._jax else ()
            fitting = (one for one in known if list(one.shape.items()) == list(axes.items()))
            return next(fitting, None) or sharding.AbstractMesh(tuple(axes.values()), tuple(axes))
        if dict(mesh.shape) != axes:
            raise Error(f"the mesh has the axes {dict(mesh.shape)}, and the module's has {axes}")
        return mesh

    outputs = [output for output in report.outputs if output.dtype != "!stablehlo.token"]
    default = next((output.mesh for output in outputs if output.mesh), next(iter(report.meshes)))
    names = {output.mesh or default for output in outputs}
    meshes = {name: mesh_for(report.meshes[name]) for name in names}
    leaves = []
    for output in outputs:
        own = meshes[output.mesh or default]
        spec = sharding.PartitionSpec(*_entries(output.spec, own.shape))
        leaves.append(sharding.NamedSharding(own, spec))
    return report._jax.out_tree.unflatten(leaves) if report._jax else tuple(leaves)


def _entries(spec: Spec, whole_axes: Any) -> list[tuple[str, ...] | str | None]:
    """A PartitionSpec cannot name a part of an axis, so a dimension ends before one."""
    dims = [tuple(takewhile(whole_axes.__contains__, axes)) for axes in spec]
    while dims and not dims[-1]:
        dims.pop()
    return [axes[0] if len(axes) == 1 else axes or None for axes in dims]
