"""Custom calls: the user's functions, and the targets whose meaning is the same everywhere."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..fault import Fault
from ..numerics import Array, as_ints
from ..program import Frame, Op
from ..registry import OPS, kernel
from ..values import admit, release
from .checks import expect_almost_equal, expect_close, expect_equal
from .random import generate_bits
from .reductions import inputs_and_inits
from .sorting import sorted_by, top_k
from .windows import Window, reduce_windows

# These say where or how a tensor is stored.
_IDENTITIES = (
    *("Sharding", "LayoutConstraint", "annotate_device_placement", "MoveToHost", "MoveToDevice"),
    *("xla.sdy.FuncResultSharding", "Pin", "Unpin"),
)
_OPS = {
    "mhlo.tan": "stablehlo.tan",
    "cpu_digamma_ffi": "chlo.digamma",
    "cpu_lgamma_ffi": "chlo.lgamma",
}
_CHECKS: dict[str, Callable[[Array, Array], None]] = {
    "check.expect_eq": expect_equal,
    "check.expect_almost_eq": lambda a, b: expect_almost_equal(a, b, 1e-3),
    "check.expect_close": lambda a, b: expect_close(a, b, 0, 3),
}


@kernel("custom_call", framed=True, on_storage=True)
def custom_call(op: Op, frame: Frame, *operands: Any) -> Any:
    target = op.attributes["call_target_name"]
    if function := frame.process.host.custom_calls.get(target):
        return _call_user(op, function, operands)
    return _call_built_in(op, frame, target, operands)


def _call_user(op: Op, function: Callable[..., Any], operands: tuple[Any, ...]) -> list[Any]:
    config = op.attributes.get("mhlo.backend_config", op.attributes.get("backend_config"))
    keywords = config if isinstance(config, Mapping) else {}
    try:
        returned = function(*map(release, operands), **keywords)
    except Exception as error:
        raise Fault(f"the function raised {type(error).__name__}: {error}") from error
    count = len(op.results)
    results = [returned] if count == 1 else () if returned is None else returned
    if not isinstance(results, list | tuple) or len(results) != count:
        raise Fault(f"the function must return a sequence of {count} results")
    return [
        admit(result, type, f"result {index} of the function")
        for index, (result, type) in enumerate(zip(results, op.result_types, strict=True))
    ]


def _call_built_in(op: Op, frame: Frame, target: str, operands: tuple[Any, ...]) -> Any:
    if target in _IDENTITIES:
        return list(operands)
    if target in _CHECKS:
        _CHECKS[target](*operands)
        return []
    match target:
        case "check.eq":
            expect_equal(*operands)
            return [np.True_] if op.results else []
        case "CreateBuffer" | "AllocateBuffer":
            return np.zeros(op.shape, op.dtype)
        case "shape_assertion":
            return _assert_shape(op, *operands)
        case "mhlo.topk":
            settings = op.attributes["mhlo.attributes"]
            return top_k(operands[0], settings["k"], settings.get("largest", True))
        case "ApproxTopK":
            return _exact_top_k(op, frame, operands[: len(operands) // 2])
        case "stablehlo.dynamic_top_k":
            return top_k(operands[0], int(operands[1]))
        case "stablehlo.dynamic_rng_bit_generator":
            shape, dtype = as_ints(operands[1]), op.result_types[1].dtype
            return generate_bits(op.attributes["rng_algorithm"], operands[0], shape, dtype)
        case "stablehlo.dynamic_reduce_window":
            return _dynamic_reduce_window(op, frame, operands)
    # Portable artifacts carry the ops that their version lacks as calls by the op's name.
    semantics = OPS.get(_OPS.get(target, target if target.startswith("mhlo.") else ""))
    if semantics is not None and semantics.elementwise:
        return semantics.kernel(op, *operands)
    raise Fault("unknown custom call; give `interpret` a function for it in `custom_calls`")


def _assert_shape(op: Op, holds: Array, *sizes: Array) -> list[Any]:
    if not holds:
        message = op.attributes.get("error_message", "a shape assertion failed")
        raise Fault(re.sub(r"\{(\d+)\}", lambda match: str(sizes[int(match[1])]), message))
    return []


def _exact_top_k(op: Op, frame: Frame, inputs: tuple[Array, ...]) -> list[Array]:
    comparator = op.program.function(op.attributes["called_computations"][0])
    dim = op.attributes["mhlo.backend_config"]["reduction_dim"]
    ordered = sorted_by(comparator, Frame({}, frame.process), inputs, dim)
    return [x.take(np.arange(op.shape[dim]), dim) for x in ordered]


def _dynamic_reduce_window(op: Op, frame: Frame, operands: tuple[Array, ...]) -> list[Array]:
    body = op.program.function(op.attributes["called_computations"][0])
    sizes, strides, base_dilations, dilations, padding = map(as_ints, operands[-5:])
    window = Window(sizes, strides, padding, base_dilations, dilations)
    inputs, inits = inputs_and_inits(op, body, operands[:-5])
    return reduce_windows(body, Frame({}, frame.process), window, inputs, inits)
