"""Time and peak memory of each stage."""

from __future__ import annotations

from pathlib import Path

import stablehlo_fast as sf
from stablehlo_fast import _core

from .workloads import NAMES, text_of

_PASSES = (
    "sdy-basic-propagate",
    "sdy-aggressive-propagate",
    "sdy-op-priority-propagate",
    "sdy-user-priority-propagate",
    "func.func(sdy-populate-op-sharding-rules)",
)


class _OnModels:
    params: tuple[tuple[str, ...], ...] = (NAMES,)
    param_names: tuple[str, ...] = ("model",)

    def setup_cache(self) -> None:
        """Generates the texts in a process of their own, whose memory is not counted."""
        for name in NAMES:
            Path(name).write_text(text_of(name))


class Parse(_OnModels):
    """Parsing includes verifying."""

    def setup(self, model: str) -> None:
        self.text = Path(model).read_text()

    def time_parse(self, model: str) -> None:
        sf.parse(self.text)

    peakmem_parse = time_parse


class Parsed(_OnModels):
    def setup(self, model: str) -> None:
        self.module = sf.load(model)

    def time_verify(self, model: str) -> None:
        _core.verify(self.module._native)

    def time_pipeline(self, model: str) -> None:
        sf.propagate(self.module)

    peakmem_verify = time_verify
    peakmem_pipeline = time_pipeline


class Print(_OnModels):
    def setup(self, model: str) -> None:
        self.module = sf.propagate(sf.load(model))

    def time_print(self, model: str) -> None:
        str(self.module)

    peakmem_print = time_print


class OnePass(_OnModels):
    params = (NAMES, _PASSES)
    param_names = ("model", "pass")

    def setup(self, model: str, name: str) -> None:
        self.module = sf.load(model).run(
            "sdy-import-pipeline,sdy-flatten-call-graph,sdy-add-func-data-flow-edges"
        )

    def time_pass(self, model: str, name: str) -> None:
        self.module.run(name)

    peakmem_pass = time_pass
