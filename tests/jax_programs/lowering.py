"""Lowers a program to text."""

import random

import jax
import jax.numpy as jnp
from jax.sharding import AxisType, NamedSharding, PartitionSpec


def array(*shape, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype)


def constrain(mesh, x, *spec):
    return jax.lax.with_sharding_constraint(x, NamedSharding(mesh, PartitionSpec(*spec)))


def _random_sharding(mesh, shape, rng):
    """None, which leaves the choice to propagation, or a sharding that divides the shape."""
    if rng.random() < 0.35:
        return None
    spec, local = [() for _ in shape], list(shape)
    for name in rng.sample(mesh.axis_names, len(mesh.axis_names)):
        fitting = [d for d, size in enumerate(local) if size % mesh.shape[name] == 0]
        if fitting and rng.random() < 0.55:
            d = rng.choice(fitting)
            spec[d] += (name,)
            local[d] //= mesh.shape[name]
    return NamedSharding(mesh, PartitionSpec(*(axes or None for axes in spec)))


def lowerings(program, platforms):
    """Yields one text for each platform, with other input shardings each time."""
    mesh = jax.make_mesh((2, 2, 2), ("data", "model", "expert"), (AxisType.Auto,) * 3)
    function, arguments = program(mesh)
    rng = random.Random(program.__name__)
    for index, platform in enumerate(platforms):
        shardings = jax.tree.map(
            lambda x: x.sharding or _random_sharding(mesh, x.shape, rng), arguments
        )
        traced = jax.jit(function, in_shardings=shardings).trace(*arguments)
        yield traced.lower(lowering_platforms=(platform,)).as_text(debug_info=index == 0)
