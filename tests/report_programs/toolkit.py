"""Short spellings for meshes, arguments and constraints."""

import jax
import jax.numpy as jnp
from jax.sharding import AxisType, NamedSharding, PartitionSpec


class Devices:
    def __init__(self, axis_type=AxisType.Auto, **axes):
        self.mesh = jax.make_mesh(tuple(axes.values()), tuple(axes), (axis_type,) * len(axes))

    def on(self, *spec):
        return NamedSharding(self.mesh, PartitionSpec(*spec))

    def array(self, shape, *spec, dtype=jnp.float32):
        return jax.ShapeDtypeStruct(shape, dtype, sharding=self.on(*spec))

    def integers(self, shape, *spec):
        return self.array(shape, *spec, dtype=jnp.int32)


def unannotated(*shape):
    return jax.ShapeDtypeStruct(shape, jnp.float32)


def shardings_of(tree):
    return jax.tree.map(lambda leaf: leaf.sharding, tree)


def lower(function, *arguments, **options):
    return jax.jit(function, **options).lower(*arguments)


def lower_training(loss, params, *batch, **options):
    """One step of gradient descent, whose parameters leave as they came in."""

    def step(params, *batch):
        value, grads = jax.value_and_grad(loss)(params, *batch)
        return jax.tree.map(lambda weight, grad: weight - 0.1 * grad, params, grads), value

    return lower(step, params, *batch, out_shardings=(shardings_of(params), None), **options)
