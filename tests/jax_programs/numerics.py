"""Array programs, and the features of JAX that leave their own marks in a module."""

import functools

import jax
import jax.numpy as jnp
import jax.scipy as jsp
from jax import lax
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

from jax_programs.lowering import array, constrain


def linear_algebra(mesh):
    def run(a, b):
        gram = a @ a.mT + jnp.eye(8)
        factor = jnp.linalg.cholesky(gram)
        solved = jsp.linalg.cho_solve((factor, True), b) + jnp.linalg.solve(a, b)
        q, r = jnp.linalg.qr(solved)
        values, vectors = jnp.linalg.eigh(gram)
        return q @ r, vectors * values[:, None], jnp.linalg.slogdet(a), jnp.trace(a, 0, 1, 2)

    return run, (array(4, 8, 8), array(4, 8, 4))


def signals(mesh):
    def run(x, kernel):
        filtered = jnp.fft.irfft2(jnp.fft.rfft2(x) * jnp.fft.rfft2(kernel).conj())
        spectrum = jnp.fft.fftshift(jnp.fft.fft(filtered, axis=1), 1)
        special = jsp.special.gammaln(jnp.abs(spectrum)) + jnp.sinh(x) + jsp.special.erfinv(x)
        return jnp.diff(special), jnp.flip(jnp.angle(spectrum)), lax.cummax(x, 2), x.view(jnp.uint8)

    return run, (array(4, 8, 16), array(8, 16))


def sorting_and_indexing(mesh):
    def run(x, ids):
        ranks = jnp.searchsorted(jnp.sort(x[:, 0]), x[:, 1])
        sums = jax.ops.segment_sum(x, ids, 4) + jax.ops.segment_max(x, ranks, 4)
        keyed = lax.sort((x, x * 2), dimension=1, num_keys=1)
        counted = jax.vmap(lambda row, i: row.at[i].multiply(2.0))(x, ids)
        return sums, keyed, counted, jnp.median(x, 1), x.argmax(0), jnp.tile(x[::2, 1::3], (2, 2))

    return run, (array(16, 8), array(16, dtype=jnp.int32))


def random_numbers(mesh):
    def run(seeds, x):
        keys = jax.vmap(jax.random.key)(seeds)
        noise = jax.vmap(lambda key: jax.random.normal(key, x.shape[1:]))(keys)
        return jax.random.permutation(keys[0], x + noise), jax.random.randint(keys[1], (8, 8), 0, 9)

    return run, (array(8, dtype=jnp.uint32), array(8, 16))


def control_flow(mesh):
    @jax.custom_vjp
    def pinned(x):
        return constrain(mesh, x, "data")

    pinned.defvjp(lambda x: (pinned(x), None), lambda _, g: (constrain(mesh, g, None, "model"),))

    @functools.partial(jax.jit, out_shardings=NamedSharding(mesh, P("expert")))
    def square(x):
        return x @ x

    def loss(x, index):
        x = lax.switch(index, [jnp.sin, jnp.transpose, square], pinned(x))
        x = lax.fori_loop(0, 3, lambda i, y: lax.cond(i > index, square, jnp.negative, y), x)
        return jax.checkpoint(lambda y: jnp.tanh(square(y)))(x).sum()

    def run(x, index):
        gradient = jax.grad(loss)(x, index)
        return lax.optimization_barrier((gradient, x)), lax.map(jnp.cumsum, x)

    return run, (array(8, 8), array(dtype=jnp.int32))


def collectives(mesh):
    def inner(x):
        return lax.psum_scatter(lax.all_gather(x, "model", tiled=True), "model", tiled=True)

    def outer(x):
        x = lax.ppermute(x, "data", [(0, 1), (1, 0)]) + lax.axis_index("data")
        x = jax.shard_map(inner, axis_names={"model"}, in_specs=P("model"), out_specs=P("model"))(x)
        return x, lax.pmax(x, "data")

    def run(x, y):
        specs = {"in_specs": P("data"), "out_specs": (P("data"), P())}
        x, peak = jax.shard_map(outer, mesh=mesh, axis_names={"data"}, **specs)(x * y)
        return x + y.T, peak

    return run, (array(16, 16), array(16, 16))


def explicit_axes(mesh):
    mesh = mesh.update(axis_types=(AxisType.Explicit, AxisType.Explicit, AxisType.Auto))

    def sharded(*spec):
        return NamedSharding(mesh, P(*spec))

    def run(x, w):
        partial = NamedSharding(mesh, P("data", None, unreduced={"model"}))
        y = jax.sharding.reshard(jnp.dot(x, w, out_sharding=partial), sharded("data"))
        return jnp.tanh(y).reshape(8, 4, 4), jax.sharding.reshard(x.T, sharded()).sum(0)

    x = array(8, 16).update(sharding=sharded("data", "model"))
    return run, (x, array(16, 16).update(sharding=sharded("model", "expert")))
