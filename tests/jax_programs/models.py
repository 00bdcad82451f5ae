"""Neural networks, most of them as training steps."""

import functools

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import PartitionSpec as P

from jax_programs.lowering import array, constrain

BATCH, LENGTH, WIDTH, HEADS, VOCABULARY = 4, 8, 32, 4, 64
TOKENS = array(BATCH, LENGTH, dtype=jnp.int32)


def training_step(loss):
    def step(weights, *batch):
        value, gradients = jax.value_and_grad(loss)(weights, *batch)
        norm = jnp.sqrt(sum(jnp.vdot(g, g) for g in jax.tree.leaves(gradients)))
        scale = jnp.where(norm > 1, 0.1 / norm, 0.1)
        return value, jax.tree.map(lambda w, g: w - scale * g, weights, gradients)

    return step


def rms_norm(x):
    return x * lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + 1e-6)


def rotary(x):
    half = x.shape[-1] // 2
    angles = jnp.arange(x.shape[1])[:, None, None] * 0.5 ** jnp.arange(half)
    a, b = jnp.split(x, 2, -1)
    cos, sin = jnp.cos(angles), jnp.sin(angles)
    return jnp.concatenate([a * cos - b * sin, a * sin + b * cos], -1)


def heads(x, count=HEADS):
    return x.reshape(*x.shape[:2], count, -1)


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[..., None], -1).mean()


def transformer(mesh):
    """Scan over rematerialised layers, with grouped-query attention and a shard_map."""

    @functools.partial(
        jax.shard_map,
        mesh=mesh,
        in_specs=(P("data"), P(None, "model"), P("model")),
        out_specs=P("data"),
    )
    def feed_forward(x, up, down):
        return lax.psum(jax.nn.silu(x @ up) @ down, "model")

    @jax.checkpoint
    def layer(x, w):
        y = rms_norm(x)
        q = rotary(constrain(mesh, heads(y @ w["q"]), "data", None, "model"))
        k, v = jnp.split(heads(y @ w["kv"]), 2, 2)
        attended = jax.nn.dot_product_attention(q, rotary(k), v, is_causal=True)
        x += attended.reshape(x.shape) @ w["out"]
        x += feed_forward(rms_norm(x), w["up"], w["down"])
        return constrain(mesh, x, "data", P.UNCONSTRAINED, None), None

    def loss(weights, tokens):
        x, _ = lax.scan(layer, weights["embedding"][tokens], weights["layers"])
        return cross_entropy(rms_norm(x) @ weights["embedding"].T, jnp.roll(tokens, -1, 1))

    layers = {name: array(2, WIDTH, WIDTH) for name in ("q", "kv", "out", "up", "down")}
    weights = {"embedding": array(VOCABULARY, WIDTH), "layers": layers}
    return training_step(loss), (weights, TOKENS)


def encoder_decoder(mesh):
    """Convolutions over audio, relative position buckets, cross attention and dropout."""

    @jax.jit
    def attention(w, x, memory):
        distance = jnp.arange(memory.shape[1]) - jnp.arange(x.shape[1])[:, None]
        buckets = jnp.clip(jnp.log1p(jnp.abs(distance)).astype(jnp.int32), 0, 7)
        scores = jnp.einsum("bqhd,bkhd->bhqk", heads(x @ w["q"]), heads(memory))
        weights = jax.nn.softmax(scores + w["bias"][buckets].transpose(2, 0, 1))
        return x + jnp.einsum("bhqk,bkhd->bqhd", weights, heads(memory)).reshape(x.shape)

    def loss(w, audio, tokens, seed):
        x = lax.conv_general_dilated(
            audio, w["conv"], (2,), "SAME", None, None, ("NCH", "HIO", "NHC")
        )
        x = jax.nn.gelu(x, approximate=False)
        x *= jax.random.bernoulli(jax.random.key(seed), 0.9, x.shape)
        memory = attention(w, x, x)
        y = jax.nn.one_hot(tokens, VOCABULARY) @ w["embedding"]
        y = attention(w, attention(w, y, y), memory)
        return cross_entropy(y @ w["embedding"].T, tokens)

    weights = {
        "conv": array(3, 6, WIDTH),
        "q": array(WIDTH, WIDTH),
        "bias": array(8, HEADS),
        "embedding": array(VOCABULARY, WIDTH),
    }
    return training_step(loss), (
        weights,
        array(BATCH, 6, 2 * LENGTH),
        TOKENS,
        array(dtype=jnp.int32),
    )


def mixture_of_experts(mesh):
    """Routes once by sorting, with a ragged dot, and once by capacity, with an all-to-all."""
    experts = 4

    @functools.partial(
        jax.shard_map,
        mesh=mesh,
        axis_names={"expert"},
        in_specs=(P(None, "expert"), P("expert")),
        out_specs=P(None, "expert"),
    )
    def exchange(slots, w):
        slots = lax.all_to_all(slots, "expert", 0, 1, tiled=True)
        return lax.all_to_all(jnp.tanh(slots @ w), "expert", 1, 0, tiled=True)

    def loss(w, x):
        x = x.reshape(-1, WIDTH)
        gates, chosen = lax.top_k(jax.nn.softmax(x @ w["router"]), 2)
        order = jnp.argsort(chosen.ravel())
        sizes = jnp.bincount(chosen.ravel(), length=experts)
        y = lax.ragged_dot(jnp.repeat(x, 2, 0)[order], w["experts"], sizes)
        x = jnp.einsum("tk,tkd->td", gates, y[jnp.argsort(order)].reshape(-1, 2, WIDTH))
        mask = jax.nn.one_hot(chosen[:, 0], experts)
        dispatch = mask[..., None] * jax.nn.one_hot(jnp.cumsum(mask, 0).astype(int), 8)
        slots = exchange(jnp.einsum("tec,td->ecd", dispatch, x), w["experts"])
        return jnp.einsum("tec,ecd->td", dispatch, slots).var()

    weights = {"router": array(WIDTH, experts), "experts": array(experts, WIDTH, WIDTH)}
    return training_step(loss), (weights, array(BATCH, LENGTH, WIDTH))


def recurrent(mesh):
    """A bidirectional LSTM, then a linear recurrence as an associative scan."""

    def loss(w, xs):
        def cell(state, x):
            h, c = state
            i, f, g, o = jnp.split(jnp.concatenate([x, h], -1) @ w, 4, -1)
            c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        start = (jnp.zeros((BATCH, WIDTH)),) * 2
        both = [lax.scan(cell, start, xs, reverse=reverse)[1] for reverse in (False, True)]
        _, states = lax.associative_scan(
            lambda a, b: (a[0] * b[0], a[1] * b[0] + b[1]), tuple(both)
        )
        return states.sum()

    return training_step(loss), (array(2 * WIDTH, 4 * WIDTH), array(LENGTH, BATCH, WIDTH))


def convolutional(mesh):
    """Strided, dilated, depthwise and transposed convolutions, pooling and resizing."""
    convolve = functools.partial(
        lax.conv_general_dilated, padding="SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )

    def loss(w, images):
        x = jax.nn.relu(convolve(images, w["stem"], (2, 2)))
        skip = (x - x.mean((0, 1, 2))) / x.std((0, 1, 2))
        x = lax.reduce_window(skip, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
        x = convolve(x, w["depthwise"], (1, 1), rhs_dilation=(2, 2), feature_group_count=8)
        up = lax.conv_transpose(x, w["up"], (2, 2), "SAME")
        x = jnp.concatenate([up, skip, jax.image.resize(x, skip.shape, "nearest")], -1)
        x = jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), "reflect")
        return lax.reduce_window(x, 0.0, lax.add, (1, 3, 3, 1), (1, 1, 1, 1), "SAME").mean()

    weights = {"stem": array(3, 3, 4, 8), "depthwise": array(3, 3, 1, 8), "up": array(2, 2, 8, 8)}
    return training_step(loss), (weights, array(BATCH, 16, 16, 4))


def decoding(mesh):
    """A sampling loop that writes to a cache."""

    def generate(embedding, cache, tokens):
        def step(state):
            position, key, cache, tokens = state
            x = embedding[lax.dynamic_index_in_dim(tokens, position, 1)]
            cache = lax.dynamic_update_slice_in_dim(cache, x, position, 1)
            logits = (jax.nn.softmax(x @ cache.mT) @ cache)[:, 0] @ embedding.T
            best, candidates = lax.approx_max_k(logits, 4)
            key, draw = jax.random.split(key)
            choice = jax.random.categorical(draw, best)
            sampled = jax.vmap(lambda row, i: row[i])(candidates, choice)
            return position + 1, key, cache, tokens.at[:, position + 1].set(sampled)

        def unfinished(state):
            return (state[0] < LENGTH) & (state[3] != 0).any()

        return lax.while_loop(unfinished, step, (0, jax.random.key(0, impl="rbg"), cache, tokens))[
            2:
        ]

    return generate, (array(VOCABULARY, WIDTH), array(BATCH, LENGTH, WIDTH), TOKENS)
