"""From the name of a pass or pipeline, and its options, to the steps that are run."""

from __future__ import annotations

import os
from collections.abc import Mapping

from .. import _core
from .._error import Error, did_you_mean
from .options import Option, Value, find_option, options_of

IMPORT_PIPELINE = "sdy-import-pipeline"
PROPAGATION_PIPELINE = "sdy-propagation-pipeline"


class Step:
    """One pass: what the core runs, and the options that Python acts on."""

    __slots__ = ("debug_edges", "debug_origins", "dump_directory", "native")

    def __init__(self, native: _core.Pass) -> None:
        self.native = native
        self.dump_directory = ""
        self.debug_origins = False
        self.debug_edges = False

    def configure(self, values: Mapping[str, Value]) -> Step:
        """Takes those of the checked `values` that are options of this pass."""
        for keyword, option in options_of(self.native.name).items():
            if keyword in values:
                self._set(option, values[keyword])
        return self

    def _set(self, option: Option, value: Value) -> None:
        if option.field:
            choice = option.choices.index(str(value)) if option.choices else value
            setattr(self.native, option.field, choice)
        elif option.keyword == "module_dump_directory":
            self.dump_directory = os.fspath(value) if isinstance(value, str | os.PathLike) else ""
        elif option.keyword == "debug_sharding_origins":
            self.debug_origins = bool(value)
        elif option.keyword in ("debug_propagation_edge_sharding", "debug_edge_source_sharding"):
            self.debug_edges |= bool(value)


def pass_names() -> list[str]:
    return [PROPAGATION_PIPELINE, IMPORT_PIPELINE, *(each.name for each in _core.all_passes())]


def default_of(option: Option) -> Value:
    if not option.field:
        return False if option.kind == "switch" else None
    default = getattr(_core.all_passes()[0], option.field)
    return option.choices[default] if option.choices else bool(default)


def check_name(name: str) -> None:
    if name not in pass_names():
        raise Error(f"unknown pass '{name}'{did_you_mean(name, pass_names())}")


def steps_of(name: str, values: Mapping[str, Value]) -> list[Step]:
    """Returns the steps of a pass, a pipeline or `propagate`. `values` are by keyword."""
    options = options_of(name)
    for keyword, value in values.items():
        find_option(name, keyword, options).check(value, keyword)
    if name == IMPORT_PIPELINE:
        return [Step(each) for each in _core.import_pipeline()]
    if name in (PROPAGATION_PIPELINE, "propagate"):
        return _propagation_steps(dict(values))
    return [Step(each).configure(values) for each in _core.all_passes() if each.name == name]


def _propagation_steps(values: dict[str, Value]) -> list[Step]:
    # The pipeline's meaning of these two is not that of the passes that have them.
    passes = _core.propagation_pipeline(bool(values.pop("dedup_functions_fully", False)))
    if values.pop("keep_sharding_rules", False):
        passes = [each for each in passes if each.name != "sdy-drop-sharding-rules"]
    if not values:
        return [Step(each) for each in passes]
    values["sink_debug_sharding_origins"] = values.get("debug_sharding_origins", False)
    values["sink_debug_propagation_edge_sharding"] = bool(
        values.get("debug_propagation_edge_sharding") or values.get("debug_edge_source_sharding")
    )
    return [Step(each).configure(values) for each in passes]
