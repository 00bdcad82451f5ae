"""Lowers one training step of a two-layer network, and prints its StableHLO.

Only the batch and the first weight are annotated; propagation shards the rest. Needs jax:

    python examples/mlp.py > examples/mlp.mlir
"""

import jax
import jax.numpy as jnp
from jax.sharding import AxisType, NamedSharding, PartitionSpec


def loss(params, x, y):
    hidden = jnp.tanh(x @ params["w1"])
    return jnp.mean((hidden @ params["w2"] - y) ** 2)


def train_step(params, x, y):
    gradients = jax.grad(loss)(params, x, y)
    return jax.tree.map(lambda weight, gradient: weight - 0.01 * gradient, params, gradients)


def lower():
    mesh = jax.make_mesh((2, 4), ("data", "model"), axis_types=(AxisType.Auto,) * 2)

    def array(shape, *spec):
        sharding = NamedSharding(mesh, PartitionSpec(*spec)) if spec else None
        return jax.ShapeDtypeStruct(shape, jnp.float32, sharding=sharding)

    params = {"w1": array((1024, 4096), None, "model"), "w2": array((4096, 1024))}
    return jax.jit(train_step).lower(params, array((512, 1024), "data", None), array((512, 1024)))


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    # Locations then name this file as `examples/mlp.py`, wherever the checkout is.
    jax.config.update("jax_hlo_source_file_canonicalization_regex", r".*/(?=examples/)")
    print(lower().as_text(debug_info=True), end="")
