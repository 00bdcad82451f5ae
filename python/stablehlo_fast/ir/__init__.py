"""Read-only views of what is inside a module.

Reach them through `Module.functions`, `Module.meshes` and `Module.operation`. They are hashable
and comparable, and are not meant to be constructed.
"""

from ._attributes import Attribute, Attributes, Dense, Opaque
from ._locations import Frame, Location
from ._shardings import Axis, DimSharding, Factor, Mesh, Rule, Sharding
from ._structure import Block, Function, Operation, Value
from ._types import Quantization, Type

__all__ = [
    "Attribute",
    "Attributes",
    "Axis",
    "Block",
    "Dense",
    "DimSharding",
    "Factor",
    "Frame",
    "Function",
    "Location",
    "Mesh",
    "Opaque",
    "Operation",
    "Quantization",
    "Rule",
    "Sharding",
    "Type",
    "Value",
]
