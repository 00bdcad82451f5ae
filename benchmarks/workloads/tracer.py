"""Writes StableHLO text as JAX would, gradients included, without needing JAX."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Spec = Sequence[str | None]


@dataclass(frozen=True)
class Tensor:
    """A value whose dimensions are named by letters, as in an einsum."""

    name: str
    dims: str
    type: str


Pullback = Callable[[Tensor], Tensor]


def _sharding(spec: Spec, mark: str = "") -> str:
    """`mark` follows each axis list: `", ?"` leaves the dimensions that have an axis open."""
    return "<@mesh, [" + ", ".join(f'{{"{axis}"{mark}}}' if axis else "{}" for axis in spec) + "]>"


class Tracer:
    """One `@main`. `sizes` gives the size of each letter."""

    def __init__(self, mesh: Mapping[str, int], sizes: Mapping[str, int]) -> None:
        self._mesh = mesh
        self._sizes = sizes
        self._arguments: list[str] = []
        self._lines: list[str] = []
        self._helpers: dict[str, str] = {}
        self._tape: list[tuple[Tensor, Sequence[tuple[Tensor, Pullback]]]] = []

    def _type(self, dims: str) -> str:
        return "tensor<" + "".join(f"{self._sizes[dim]}x" for dim in dims) + "f32>"

    def _emit(self, dims: str, text: str, *pullbacks: tuple[Tensor, Pullback]) -> Tensor:
        result = Tensor(f"%{len(self._lines)}", dims, self._type(dims))
        self._lines.append(f"    {result.name} = {text}{result.type}\n")
        self._tape.append((result, pullbacks))
        return result

    def argument(self, dims: str, spec: Spec | None = None, mark: str = "") -> Tensor:
        tensor = Tensor(f"%arg{len(self._arguments)}", dims, self._type(dims))
        attributes = f" {{sdy.sharding = #sdy.sharding{_sharding(spec, mark)}}}" if spec else ""
        self._arguments.append(f"{tensor.name}: {tensor.type}{attributes}")
        return tensor

    def full(self, dims: str, value: float) -> Tensor:
        scalar = self._emit("", f"stablehlo.constant dense<{value:e}> : ")
        return self.broadcast(scalar, dims) if dims else scalar

    def broadcast(self, x: Tensor, dims: str) -> Tensor:
        mapping = [dims.index(dim) for dim in x.dims]
        text = f"stablehlo.broadcast_in_dim {x.name}, dims = {mapping} : ({x.type}) -> "
        return self._emit(dims, text, (x, lambda grad: self.sum(grad, x.dims)))

    def sum(self, x: Tensor, kept: str) -> Tensor:
        zero = self.full("", 0.0)
        reduced = [at for at, dim in enumerate(x.dims) if dim not in kept]
        text = (
            f"stablehlo.reduce({x.name} init: {zero.name}) applies stablehlo.add "
            f"across dimensions = {reduced} : ({x.type}, {zero.type}) -> "
        )
        return self._emit(kept, text, (x, lambda grad: self.broadcast(grad, x.dims)))

    def reshape(self, x: Tensor, dims: str) -> Tensor:
        text = f"stablehlo.reshape {x.name} : ({x.type}) -> "
        return self._emit(dims, text, (x, lambda grad: self.reshape(grad, x.dims)))

    def transpose(self, x: Tensor, dims: str) -> Tensor:
        if dims == x.dims:
            return x
        order = [x.dims.index(dim) for dim in dims]
        text = f"stablehlo.transpose {x.name}, dims = {order} : ({x.type}) -> "
        return self._emit(dims, text, (x, lambda grad: self.transpose(grad, x.dims)))

    def einsum(self, a: Tensor, b: Tensor, dims: str) -> Tensor:
        batch = [dim for dim in a.dims if dim in b.dims and dim in dims]
        contracted = [dim for dim in a.dims if dim in b.dims and dim not in dims]
        free = [dim for dim in a.dims + b.dims if dim not in batch + contracted]

        def pairs(shared: list[str]) -> str:
            return " x ".join(str([x.dims.index(dim) for dim in shared]) for x in (a, b))

        batching = f"batching_dims = {pairs(batch)}, " if batch else ""
        product = self._emit(
            "".join(batch + free),
            f"stablehlo.dot_general {a.name}, {b.name}, {batching}"
            f"contracting_dims = {pairs(contracted)} : ({a.type}, {b.type}) -> ",
            (a, lambda grad: self.einsum(grad, b, a.dims)),
            (b, lambda grad: self.einsum(grad, a, b.dims)),
        )
        return self.transpose(product, dims)

    def _conform(self, x: Tensor | float, dims: str) -> Tensor:
        if not isinstance(x, Tensor):
            return self.full(dims, x)
        return x if x.dims == dims else self.broadcast(x, dims)

    def add(self, a: Tensor, other: Tensor | float) -> Tensor:
        b = self._conform(other, a.dims)
        text = f"stablehlo.add {a.name}, {b.name} : "
        return self._emit(a.dims, text, (a, lambda grad: grad), (b, lambda grad: grad))

    def multiply(self, a: Tensor, other: Tensor | float) -> Tensor:
        b = self._conform(other, a.dims)
        return self._emit(
            a.dims,
            f"stablehlo.multiply {a.name}, {b.name} : ",
            (a, lambda grad: self.multiply(grad, b)),
            (b, lambda grad: self.multiply(grad, a)),
        )

    def unary(self, op: str, x: Tensor) -> Tensor:
        """Its gradient has the right shape and cost, which is all that propagation sees."""
        text = f"stablehlo.{op} {x.name} : "
        result = self._emit(x.dims, text, (x, lambda grad: self.multiply(grad, result)))
        return result

    def silu(self, x: Tensor) -> Tensor:
        """A call, as to a jitted function."""
        name = f"@silu_{x.dims}"
        self._helpers[name] = (
            f"  func.func private {name}(%x: {x.type}) -> {x.type} {{\n"
            f"    %0 = stablehlo.logistic %x : {x.type}\n"
            f"    %1 = stablehlo.multiply %x, %0 : {x.type}\n"
            f"    return %1 : {x.type}\n  }}\n"
        )
        text = f"call {name}({x.name}) : ({x.type}) -> "
        return self._emit(x.dims, text, (x, lambda grad: self.multiply(grad, self.silu(x))))

    def constrain(self, x: Tensor, spec: Spec) -> Tensor:
        text = f"sdy.sharding_constraint {x.name} {_sharding(spec)} : "
        return self._emit(x.dims, text, (x, lambda grad: self.constrain(grad, spec)))

    def gradients(self, loss: Tensor, weights: Sequence[Tensor]) -> list[Tensor]:
        forward = list(self._tape)
        varying = set(weights)
        for result, pullbacks in forward:
            if any(operand in varying for operand, _ in pullbacks):
                varying.add(result)
        grads = {loss: self.full("", 1.0)}
        for result, pullbacks in reversed(forward):
            for operand, pullback in pullbacks:
                if result in grads and operand in varying:
                    grad = pullback(grads[result])
                    grads[operand] = self.add(grads[operand], grad) if operand in grads else grad
        return [grads[weight] for weight in weights]

    def text(self, results: Sequence[Tensor]) -> str:
        axes = ", ".join(f'"{name}"={size}' for name, size in self._mesh.items())
        types = ", ".join(result.type for result in results)
        return (
            f"module @step {{\n  sdy.mesh @mesh = <[{axes}]>\n"
            f"  func.func public @main({', '.join(self._arguments)}) -> ({types}) {{\n"
            f"{''.join(self._lines)}"
            f"    return {', '.join(result.name for result in results)} : {types}\n  }}\n"
            f"{''.join(self._helpers.values())}}}\n"
        )
