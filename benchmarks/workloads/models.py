"""Training steps of any depth, as StableHLO text."""

from __future__ import annotations

import random
from collections.abc import Callable

from .tracer import Spec, Tensor, Tracer

_MESH = {"data": 2, "fsdp": 16, "tensor": 8, "expert": 4}
# batch, sequence (twice), embedding, fused heads, heads, head size, hidden, experts, capacity
_SIZES = {"b": 64, "s": 2048, "t": 2048, "e": 4096, "n": 4096, "h": 32, "d": 128, "f": 14336}
_SIZES |= {"x": 8, "c": 512}
_ACTIVATION = ("data", None, "tensor")


class _Step:
    """Blocks of a model, and the Adam update of all the weights that they make."""

    def __init__(self) -> None:
        self.ops = Tracer(_MESH, _SIZES)
        self._weights: list[Tensor] = []

    def weight(self, dims: str, spec: Spec) -> Tensor:
        self._weights.append(self.ops.argument(dims, spec))
        return self._weights[-1]

    def pin(self, x: Tensor, spec: Spec) -> Tensor:
        return self.ops.constrain(x, spec)

    def norm(self, x: Tensor) -> Tensor:
        ops = self.ops
        mean = ops.multiply(ops.sum(ops.multiply(x, x), "bs"), 1 / _SIZES["e"])
        x = ops.multiply(x, ops.unary("rsqrt", ops.add(mean, 1e-6)))
        return self.pin(ops.multiply(x, self.weight("e", ["tensor"])), _ACTIVATION)

    def softmax(self, x: Tensor) -> Tensor:
        x = self.ops.unary("exponential", x)
        scale = self.ops.unary("rsqrt", self.ops.sum(x, x.dims[:-1]))
        return self.ops.multiply(x, self.ops.multiply(scale, scale))

    def attention(self, x: Tensor) -> Tensor:
        ops = self.ops
        q, k, v = (
            ops.reshape(ops.einsum(x, self.weight("en", ["fsdp", "tensor"]), "bsn"), dims)
            for dims in ("bshd", "bthd", "bthd")
        )
        scores = self.softmax(ops.multiply(ops.einsum(q, k, "bhst"), _SIZES["d"] ** -0.5))
        mixed = self.pin(ops.einsum(scores, v, "bshd"), ("data", None, "tensor", None))
        return ops.einsum(ops.reshape(mixed, "bsn"), self.weight("ne", ["tensor", "fsdp"]), "bse")

    def mlp(self, x: Tensor) -> Tensor:
        ops = self.ops
        gate, up = (ops.einsum(x, self.weight("ef", ["fsdp", "tensor"]), "bsf") for _ in range(2))
        hidden = self.pin(ops.multiply(ops.silu(gate), up), _ACTIVATION)
        return ops.einsum(hidden, self.weight("fe", ["tensor", "fsdp"]), "bse")

    def experts(self, x: Tensor) -> Tensor:
        ops = self.ops
        routes = self.softmax(ops.einsum(x, self.weight("ex", ["fsdp", None]), "bsx"))
        dispatch = ops.broadcast(routes, "bsxc")
        tokens = self.pin(ops.einsum(dispatch, x, "xbce"), ("expert", "data", None, None))
        hidden = ops.einsum(tokens, self.weight("xef", ["expert", "fsdp", "tensor"]), "xbcf")
        down = self.weight("xfe", ["expert", "tensor", "fsdp"])
        return ops.einsum(dispatch, ops.einsum(ops.silu(hidden), down, "xbce"), "bse")

    def train(self, layers: int, feed_forward: Callable[[Tensor], Tensor]) -> str:
        ops = self.ops
        x = ops.argument("bse", _ACTIVATION)
        for _ in range(layers):
            for block in (self.attention, feed_forward):
                x = self.pin(ops.add(x, block(self.norm(x))), _ACTIVATION)
        results = [ops.sum(ops.multiply(x, x), "")]
        grads = ops.gradients(results[0], self._weights)
        for weight, grad in zip(self._weights, grads, strict=True):
            mean, variance = (
                ops.add(
                    ops.multiply(ops.argument(weight.dims), decay), ops.multiply(new, 1 - decay)
                )
                for decay, new in ((0.9, grad), (0.99, ops.multiply(grad, grad)))
            )
            update = ops.multiply(mean, ops.unary("rsqrt", ops.add(variance, 1e-8)))
            results += [ops.add(weight, ops.multiply(update, -1e-3)), mean, variance]
        return ops.text(results)


class _QuarrelsomeStep(_Step):
    """Every annotation is drawn at random, so few situations repeat and many axes collide."""

    def __init__(self) -> None:
        super().__init__()
        self._random = random.Random(0)

    def _any_spec(self, rank: int) -> Spec:
        return self._random.sample([*_MESH, None, None], rank)

    def weight(self, dims: str, spec: Spec) -> Tensor:
        self._weights.append(self.ops.argument(dims, self._any_spec(len(dims)), mark=", ?"))
        return self._weights[-1]

    def pin(self, x: Tensor, spec: Spec) -> Tensor:
        return self.ops.constrain(x, self._any_spec(len(spec)))


def transformer(layers: int) -> str:
    step = _Step()
    return step.train(layers, step.mlp)


def mixture_of_experts(layers: int) -> str:
    step = _Step()
    return step.train(layers, step.experts)


def conflicts(layers: int) -> str:
    step = _QuarrelsomeStep()
    return step.train(layers, step.mlp)
