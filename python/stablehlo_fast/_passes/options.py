"""The one definition of every option.

The tables type the keyword arguments of the pass functions. The pipeline syntax, the flags,
`--help` and docs/passes.md are all made from them.
"""

import os
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args

from .._error import Error, did_you_mean

Value = bool | str | os.PathLike[str] | None


class Doc(NamedTuple):
    help: str
    field: str = ""  # Of `_core.Pass`, which has the default. Without one, Python acts on it.


class RuleOptions(TypedDict, total=False):
    conservative_propagation: Annotated[
        bool, Doc("Don't split axes or shard dimensions unevenly.", "conservative")
    ]
    shardy_generates_device_code: Annotated[
        bool, Doc("Accepted as in Shardy; it has no effect on propagation.")
    ]
    xla_rules: Annotated[
        bool, Doc("Add XLA's rules for top-k, ragged dot and CHLO, as a compile does.", "xla_rules")
    ]


class DebugOptions(TypedDict, total=False):
    debug_sharding_origins: Annotated[
        bool, Doc("Record in sdy.sharding_origins which annotation each axis came from.")
    ]
    debug_propagation_edge_sharding: Annotated[
        bool, Doc("Record in sdy.propagation_edges where and when each axis moved.")
    ]
    debug_edge_source_sharding: Annotated[
        bool, Doc("An older name of debug-propagation-edge-sharding.")
    ]


class BasicOptions(RuleOptions, DebugOptions, total=False):
    keep_sharding_rules: Annotated[
        bool, Doc("Leave each op's sdy.sharding_rule in the result.", "keep_rules")
    ]
    module_dump_directory: Annotated[
        str | os.PathLike[str] | None,
        Doc("Write the module to this folder after each user priority but the last."),
    ]


class AggressiveOptions(BasicOptions, total=False):
    propagation_strategy: Annotated[
        Literal["basic", "aggressive", "basic-then-aggressive"],  # In the core's order.
        Doc("How conflicts between factors are resolved.", "strategies"),
    ]


class PriorityOptions(AggressiveOptions, total=False):
    run_op_priority_propagation: Annotated[
        bool, Doc("Propagate through pass-through ops first, in five stages.", "op_priorities")
    ]


class DedupOptions(TypedDict, total=False):
    dedup_functions_fully: Annotated[
        bool,
        Doc("Keep one copy of a function, however its calls are sharded.", "dedup_functions_fully"),
    ]


class PropagateOptions(PriorityOptions, DedupOptions, total=False):
    pass


class LiftOptions(TypedDict, total=False):
    use_single_device_mesh_names: Annotated[
        bool,
        Doc(
            "Name a mesh of one device single_device_N, not maximal_mesh_N.",
            "single_device_mesh_names",
        ),
    ]


class SinkOptions(TypedDict, total=False):
    sink_debug_sharding_origins: Annotated[
        bool, Doc("Move the edges' sdy.sharding_origins onto their ops.", "sink_origins")
    ]
    sink_debug_propagation_edge_sharding: Annotated[
        bool,
        Doc("Move the edges' sdy.propagation_edges onto their ops.", "sink_propagation_edges"),
    ]


# The passes and pipelines that are not here have no options.
TABLES: dict[str, Any] = {
    "sdy-propagation-pipeline": DedupOptions,
    "sdy-basic-propagate": BasicOptions,
    "sdy-aggressive-propagate": AggressiveOptions,
    "sdy-op-priority-propagate": PriorityOptions,
    "sdy-user-priority-propagate": PriorityOptions,
    "sdy-populate-op-sharding-rules": RuleOptions,
    "sdy-lift-inlined-meshes": LiftOptions,
    "sdy-apply-sharding-constraints": DebugOptions,
    "sdy-unflatten-call-graph": DedupOptions,
    "sdy-sink-data-flow-edges": SinkOptions,
    "propagate": PropagateOptions,
}


class Option(NamedTuple):
    keyword: str
    kind: Literal["switch", "choice", "folder"]
    choices: tuple[str, ...]
    help: str
    field: str

    @property
    def name(self) -> str:
        """As a pipeline or a flag spells it."""
        return self.keyword.replace("_", "-")

    def check(self, value: object, spelling: str) -> None:
        if self.kind == "switch" and not isinstance(value, bool):
            expected = "True or False"
        elif self.kind == "folder" and not isinstance(value, str | os.PathLike | None):
            expected = "a path"
        elif self.kind == "choice" and value not in self.choices:
            expected = "one of " + ", ".join(self.choices) + did_you_mean(str(value), self.choices)
        else:
            return
        raise Error(f"bad value {value!r} for option '{spelling}': expected {expected}")


def options_of(owner: str) -> dict[str, Option]:
    """Returns the options of a pass, a pipeline or `propagate`, by keyword."""
    options = {}
    for keyword, annotated in TABLES[owner].__annotations__.items() if owner in TABLES else ():
        value_type, doc = get_args(annotated)
        if value_type is bool:
            options[keyword] = Option(keyword, "switch", (), *doc)
        elif str in get_args(value_type):
            options[keyword] = Option(keyword, "folder", (), *doc)
        else:
            options[keyword] = Option(keyword, "choice", get_args(value_type), *doc)
    return options


def find_option(owner: str, spelling: str, options: dict[str, Option]) -> Option:
    if spelling in options:
        return options[spelling]
    hint = did_you_mean(spelling, options) or "; it takes none"
    raise Error(f"{owner} has no option '{spelling}'{hint}")
