"""Turns a module's views into lists of steps, and runs them."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._error import Error
from ..ir import Block, Operation, Type
from .fault import CheckFailed, Fault, Mismatch, reserve
from .grid import Process
from .numerics import Array, DType, as_ints
from .quantization import dequantize, quantize
from .registry import OPS, Kernel, Semantics
from .values import describe, fits

if TYPE_CHECKING:
    from .._module import Module

_SHAPED = ("tensor", "buffer")
_IDENTITY_ON_SCALARS = ("stablehlo.broadcast_in_dim", "stablehlo.reshape", "stablehlo.transpose")
# What NumPy raises for run-time sizes, or for an unverified op, that make no sense.
_NONSENSE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError)


def error_at(view: Operation, cause: str, kind: type[Error] = Error) -> Error:
    label = f"@{view.attributes['sym_name']}" if view.name == "func.func" else view.name
    if view.name == "stablehlo.custom_call":
        label += f" @{view.attributes['call_target_name']}"
    place = view.position
    where = () if place is None else (place.file, place.line, place.column)
    return kind(f"{label}: {cause}", *where)


class Frame(NamedTuple):
    """One call of a function, which its nested regions share."""

    values: dict[int, Any]
    process: Process
    # Whether arrays stand in for the scalars of the code, one element for each evaluation.
    is_vectorised: bool = False


class Program:
    """The functions of a module, each prepared when it is first called."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self._bodies: dict[str, Body] = {}

    def function(self, name: str) -> Body:
        if name not in self._bodies:
            function = self.module.functions.get(name)
            if function is None or function.body is None:
                raise Fault(f"the module does not define @{name}")
            self._bodies[name] = Body(function.body, self)
        return self._bodies[name]

    def call(self, name: str, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        return self.function(name).run(Frame({}, frame.process, frame.is_vectorised), arguments)


class Op:
    """An op with what its kernel needs. `dtype` and `shape` are those of the first result."""

    dtype: DType
    shape: tuple[Any, ...]

    def __init__(self, view: Operation, program: Program) -> None:
        self.view, self.program = view, program
        self.name, self.attributes = view.name, view.attributes
        operands, results = view.operands, view.results
        self.operands = [value._index for value in operands]
        self.results = [value._index for value in results]
        self.operand_types = [value.type for value in operands]
        self.result_types = [value.type for value in results]
        regions = view.regions if self.name in OPS else ()
        self.regions = [Body(region[0], program) for region in regions if region]
        self.last_uses: list[int] = []
        try:
            self.semantics = self._prepare()
        except (Fault, Error) as fault:
            # Only an op that is reached is an error.
            self.semantics = _refusal(fault.cause if isinstance(fault, Error) else str(fault))

    def ints(self, name: str, default: Sequence[int] = ()) -> Sequence[int]:
        """An attribute that is a list of integers, flattened if it is a tensor."""
        value = self.attributes.get(name, ())
        return (value if isinstance(value, tuple) else as_ints(value.numpy())) or default

    @property
    def is_scalar(self) -> bool:
        return all(type.shape == () for type in self.operand_types + self.result_types)

    def _prepare(self) -> Semantics:
        name = self.name
        if name in _IDENTITY_ON_SCALARS and self.is_scalar:
            name = "stablehlo.optimization_barrier"
        if name not in OPS:
            raise Fault("the interpreter does not know this op")
        semantics = OPS[name]
        for type in reversed(self.result_types):
            if type.kind in _SHAPED:
                self.dtype, self.shape = type.dtype, type.shape or ()
                reserve([size or 0 for size in self.shape], self.dtype)
        types = self.operand_types + self.result_types
        if not semantics.on_storage and any(type.quantization for type in types):
            semantics = semantics._replace(kernel=_on_expressed_values(self, semantics.kernel))
        is_dynamic = any(type.shape is None or None in type.shape for type in self.operand_types)
        if is_dynamic and semantics.elementwise and not semantics.on_storage:
            semantics = semantics._replace(kernel=_on_equal_shapes(semantics.kernel))
        return semantics

    def run(self, frame: Frame) -> None:
        values = frame.values
        operands = [values[operand] for operand in self.operands]
        kernel = self.semantics.kernel
        results = (
            kernel(self, frame, *operands) if self.semantics.framed else kernel(self, *operands)
        )
        if not isinstance(results, list):
            results = [results]
        for result, value, type in zip(self.results, results, self.result_types, strict=True):
            if type.kind in _SHAPED:
                value = np.asarray(value)
                if value.dtype != type.dtype or not (
                    frame.is_vectorised or fits(value.shape, type)
                ):
                    raise Fault(f"the result is {describe(value)}, but its type is {type}")
            values[result] = value
        for dead in self.last_uses:
            del values[dead]


def _refusal(cause: str) -> Semantics:
    def refuse(*_: Any) -> None:
        raise Fault(cause)

    return Semantics(refuse)


def _on_expressed_values(op: Op, kernel: Kernel) -> Kernel:
    expressed = copy.copy(op)
    if op.result_types and (parameters := op.result_types[0].quantization):
        expressed.dtype = parameters.expressed_type.dtype

    def run(_: Op, *operands: Array) -> list[Array]:
        results = kernel(expressed, *map(dequantize, operands, op.operand_types))
        results = results if isinstance(results, list) else [results]
        return list(map(quantize, results, op.result_types))

    return run


def _on_equal_shapes(kernel: Kernel) -> Kernel:
    def run(op: Op, *operands: Array) -> Any:
        # NumPy would broadcast a size of 1.
        if len({operand.shape for operand in operands if operand.ndim}) > 1:
            raise Fault(f"the operands differ in shape: {', '.join(map(describe, operands))}")
        return kernel(op, *operands)

    return run


class Body:
    """The block of a function or of a region."""

    def __init__(self, block: Block, program: Program) -> None:
        *operations, terminator = block.operations
        arguments, returned = block.arguments, terminator.operands
        self.arguments = [value._index for value in arguments]
        self.argument_types: list[Type] = [value.type for value in arguments]
        self.returned = [value._index for value in returned]
        self.result_types: list[Type] = [value.type for value in returned]
        self.ops = [Op(view, program) for view in operations]
        if not terminator.name.endswith(".return"):
            self.ops.append(Op(terminator, program))
            self.ops[-1].semantics = _refusal("the interpreter does not know this terminator")
        self.captures = self._mark_last_uses()

    def _mark_last_uses(self) -> set[int]:
        """Lets each tensor go after its last use. Returns the values used from outside."""
        local = {*self.arguments, *(result for op in self.ops for result in op.results)}
        used = set(self.returned)
        for op in reversed(self.ops):
            touched = {*op.operands, *op.results}.union(*(body.captures for body in op.regions))
            op.last_uses = list((touched - used) & local)
            used |= touched
        return used - local

    def run(self, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        frame.values.update(zip(self.arguments, arguments, strict=True))
        for op in self.ops:
            try:
                op.run(frame)
            except Error as error:
                if error.line is not None or op.view.position is None:
                    raise
                raise error_at(op.view, error.cause) from error.__cause__
            except Mismatch as mismatch:
                raise error_at(op.view, str(mismatch), CheckFailed) from None
            except Fault as fault:
                raise error_at(op.view, str(fault)) from fault.__cause__
            except MemoryError:
                raise error_at(op.view, "a tensor is too big for memory") from None
            except _NONSENSE as error:
                raise error_at(op.view, f"cannot run on these operands: {error}") from error
        return [frame.values[value] for value in self.returned]

    @cached_property
    def is_elementwise(self) -> bool:
        """Whether this code for scalars can run on whole arrays at once."""
        self.__dict__["is_elementwise"] = False  # The answer for a call that leads back here.
        return all(op.is_scalar and _is_elementwise(op) for op in self.ops)

    def map(self, frame: Frame, arguments: Sequence[Array]) -> list[Array]:
        """Runs this code for scalars at each position of `arguments`, which have one shape."""
        shape = arguments[0].shape
        if self.is_elementwise:
            results = self.run(Frame(frame.values, frame.process, True), arguments)
            return [x if x.shape == shape else np.broadcast_to(x, shape) for x in results]
        results = [np.empty(shape, type.dtype) for type in self.result_types]
        for index in np.ndindex(*shape):
            scalars = self.run(frame, [np.asarray(argument[index]) for argument in arguments])
            for result, scalar in zip(results, scalars, strict=True):
                result[index] = scalar
        return results

    @cached_property
    def sole_op(self) -> str | None:
        """The name of the op, if the code only applies it to its two unquantized arguments."""
        if len(self.ops) != 1 or len(self.arguments) != 2 or self.argument_types[0].quantization:
            return None
        op = self.ops[0]
        return op.name if op.operands == self.arguments and op.results == self.returned else None


def _is_elementwise(op: Op) -> bool:
    if callee := op.attributes.get("callee") or op.attributes.get("decomposition"):
        return op.program.function(callee).is_elementwise
    return op.semantics.elementwise
