"""Lowers a feed-forward block with one sharding mistake, and prints its StableHLO. Needs jax:

python examples/feed_forward.py > examples/feed_forward.mlir
"""

import jax
import jax.numpy as jnp
from jax.sharding import AxisType
from jax.sharding import PartitionSpec as P


def feed_forward(x, up, down):
    hidden = jax.nn.relu(x @ up)
    hidden = jax.lax.with_sharding_constraint(hidden, P("data", None))
    return hidden @ down


def array(shape, spec):
    return jax.ShapeDtypeStruct(shape, jnp.bfloat16, sharding=spec)


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    jax.config.update("jax_hlo_source_file_canonicalization_regex", r".*/(?=examples/)")
    with jax.set_mesh(jax.make_mesh((2, 4), ("data", "model"), axis_types=(AxisType.Auto,) * 2)):
        lowered = jax.jit(feed_forward).lower(
            array((32768, 4096), P("data", None)),
            array((4096, 16384), P(None, "model")),
            array((16384, 4096), P("model", None)),
        )
    print(lowered.as_text(debug_info=True), end="")
