"""Models that are sharded as their authors would want. Each function returns a `Lowered`."""

import jax
import jax.numpy as jnp
from jax import lax
from jax.lax import with_sharding_constraint as constrain
from jax.sharding import AxisType
from jax.sharding import PartitionSpec as P

from .toolkit import Devices, lower, lower_training, shardings_of, unannotated

BATCH, SEQ, WIDTH, HIDDEN, HEADS, VOCAB, LAYERS, EXPERTS = 16, 256, 512, 2048, 8, 4096, 4, 8

PROGRAMS = {}


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def mlp(params, x):
    return jax.nn.gelu(x @ params["up"]) @ params["down"]


def mlp_loss(params, x):
    return jnp.mean(mlp(params, x) ** 2)


def mlp_params(d, width=None, hidden=None, stack=()):
    lead = (None,) * len(stack)
    return {
        "up": d.array((*stack, WIDTH, HIDDEN), *lead, width, hidden),
        "down": d.array((*stack, HIDDEN, WIDTH), *lead, hidden, width),
    }


def norm(x):
    return x * lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-6)


def attend(q, k, v):
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k)
    causal = jnp.tril(jnp.ones(scores.shape[-2:], bool))
    return jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(jnp.where(causal, scores, -1e9)), v)


def attention(params, x):
    q, k, v = ((x @ params[name]).reshape(*x.shape[:2], HEADS, -1) for name in "qkv")
    return attend(q, k, v).reshape(x.shape) @ params["o"]


def block_params(d, width=None, hidden=None, stack=()):
    lead = (None,) * len(stack)
    params = {name: d.array((*stack, WIDTH, WIDTH), *lead, width, hidden) for name in "qkv"}
    params["o"] = d.array((*stack, WIDTH, WIDTH), *lead, hidden, width)
    return params | mlp_params(d, width, hidden, stack)


def block(params, x, between):
    x = constrain(x + attention(params, norm(x)), between)
    return constrain(x + mlp(params, norm(x)), between)


def language_model(d, width, hidden, vocab, remat=False):
    activations = d.on("data")

    def loss(params, tokens):
        def layer(x, weights):
            return block(weights, x, activations), None

        x = constrain(params["embedding"][tokens], activations)
        x = lax.scan(jax.checkpoint(layer) if remat else layer, x, params["layers"])[0]
        scores = jax.nn.log_softmax(norm(x) @ params["head"])
        return -jnp.mean(jnp.sum(scores * jax.nn.one_hot(tokens, VOCAB), axis=-1))

    params = {
        "embedding": d.array((VOCAB, WIDTH), vocab, width),
        "layers": block_params(d, width, hidden, (LAYERS,)),
        "head": d.array((WIDTH, VOCAB), width, vocab),
    }
    return lower_training(loss, params, d.integers((BATCH, SEQ), "data"), donate_argnums=0)


@program
def mlp_data_parallel():
    d = Devices(data=8)
    return lower_training(mlp_loss, mlp_params(d), d.array((4096, WIDTH), "data"))


@program
def mlp_data_parallel_unannotated():
    d = Devices(data=8)
    params = {"up": unannotated(WIDTH, HIDDEN), "down": unannotated(HIDDEN, WIDTH)}
    return lower(jax.grad(mlp_loss), params, d.array((4096, WIDTH), "data"))


@program
def mlp_fsdp():
    d = Devices(data=8)
    return lower_training(mlp_loss, mlp_params(d, "data"), d.array((4096, WIDTH), "data"))


@program
def mlp_fsdp_gathered_by_hand():
    d = Devices(data=8)

    def loss(params, x):
        return mlp_loss(constrain(params, d.on()), x)

    return lower_training(loss, mlp_params(d, "data"), d.array((4096, WIDTH), "data"))


@program
def mlp_tensor_parallel():
    d = Devices(model=8)
    return lower(mlp, mlp_params(d, None, "model"), d.array((4096, WIDTH)))


@program
def mlp_fsdp_and_tensor_parallel():
    d = Devices(data=2, model=4)
    return lower_training(mlp_loss, mlp_params(d, "data", "model"), d.array((4096, WIDTH), "data"))


@program
def mlp_explicit_axes():
    d = Devices(AxisType.Explicit, data=2, model=4)

    def forward(params, x):
        hidden = jax.nn.relu(x @ params["up"])
        return jnp.dot(hidden, params["down"], out_sharding=d.on("data"))

    with jax.set_mesh(d.mesh):
        return lower(forward, mlp_params(d, None, "model"), d.array((4096, WIDTH), "data"))


@program
def adam_with_sharded_moments():
    d = Devices(data=8)

    def step(state, x):
        grads = jax.grad(mlp_loss)(state["params"], x)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, state["mean"], grads)
        square = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, state["square"], grads)
        params = jax.tree.map(
            lambda p, m, v: p - m / (jnp.sqrt(v) + 1e-8), state["params"], mean, square
        )
        return {"params": params, "mean": mean, "square": square}

    state = {"params": mlp_params(d), "mean": mlp_params(d, "data")}
    state["square"] = state["mean"]
    x = d.array((4096, WIDTH), "data")
    return lower(step, state, x, out_shardings=shardings_of(state), donate_argnums=0)


@program
def gradient_accumulation():
    d = Devices(data=8)

    def accumulate(params, batches):
        def add(total, x):
            return jax.tree.map(jnp.add, total, jax.grad(mlp_loss)(params, x)), None

        return lax.scan(add, jax.tree.map(jnp.zeros_like, params), batches)[0]

    return lower(accumulate, mlp_params(d), d.array((4, 1024, WIDTH), None, "data"))


@program
def block_tensor_parallel():
    d = Devices(data=2, model=4)
    x = d.array((BATCH, SEQ, WIDTH), "data")
    return lower(lambda p, x: block(p, x, d.on("data")), block_params(d, None, "model"), x)


@program
def mlp_sequence_parallel():
    d = Devices(data=2, model=4)
    by_feature = d.on("data", None, "model")

    def loss(params, x):
        hidden = constrain(constrain(norm(x), d.on("data")) @ params["up"], by_feature)
        update = constrain(jax.nn.relu(hidden), by_feature) @ params["down"]
        return jnp.mean(constrain(x + update, d.on("data", "model")) ** 2)

    x = d.array((BATCH, SEQ, WIDTH), "data", "model")
    return lower_training(loss, mlp_params(d, None, "model"), x)


@program
def attention_context_parallel():
    d = Devices(context=8)
    return lower(attention, block_params(d), d.array((2, 2048, WIDTH), None, "context"))


@program
def attention_all_to_all():
    d = Devices(context=8)

    def by_heads(q, k, v):
        mixed = attend(*constrain((q, k, v), d.on(None, None, "context")))
        return constrain(mixed, d.on(None, "context"))

    return lower(by_heads, *[d.array((2, 2048, HEADS, 64), None, "context")] * 3)


@program
def transformer_data_parallel():
    return language_model(Devices(data=8), None, None, None)


@program
def transformer_fsdp():
    return language_model(Devices(data=8), "data", None, None)


@program
def transformer_tensor_parallel():
    return language_model(Devices(data=2, model=4), None, "model", "model")


@program
def transformer_2d_rematerialised():
    return language_model(Devices(data=2, model=4), "data", "model", "model", remat=True)


@program
def transformer_fsdp_unconstrained():
    d = Devices(data=8)

    def loss(params, tokens):
        x = params["embedding"][tokens[:, :-1]]
        for layer in params["layers"]:
            x = x + attention(layer, norm(x))
            x = x + mlp(layer, norm(x))
        scores = jax.nn.log_softmax(x @ params["embedding"].T)
        return -jnp.take_along_axis(scores, tokens[:, 1:, None], -1).mean()

    params = {"embedding": d.array((VOCAB, WIDTH), "data"), "layers": [block_params(d, "data")] * 2}
    return lower_training(loss, params, d.integers((BATCH, SEQ + 1), "data"))


@program
def decode_with_cache():
    d = Devices(data=2, model=4)

    def decode(params, cache, x, position):
        q, k, v = ((x @ params[name]).reshape(BATCH, 1, HEADS, -1) for name in "qkv")
        cache = {
            name: lax.dynamic_update_slice_in_dim(cache[name], new, position, 1)
            for name, new in (("k", k), ("v", v))
        }
        return attend(q, cache["k"], cache["v"]).reshape(x.shape) @ params["o"], cache

    cache = {name: d.array((BATCH, 2048, HEADS, 64), "data", None, "model") for name in "kv"}
    x = d.array((BATCH, 1, WIDTH), "data")
    params = block_params(d, None, "model")
    return lower(decode, params, cache, x, d.integers(()), donate_argnums=1)


def expert_params(d, hidden=None):
    return {
        "router": d.array((WIDTH, EXPERTS)),
        "up": d.array((EXPERTS, WIDTH, HIDDEN), "expert", None, hidden),
        "down": d.array((EXPERTS, HIDDEN, WIDTH), "expert", hidden),
    }


def routed_experts(d, params, x, tokens, by_expert):
    capacity = 2 * SEQ // EXPERTS
    gates, chosen = lax.top_k(jax.nn.softmax(x @ params["router"]), 2)
    assigned = jax.nn.one_hot(chosen, EXPERTS)
    slots = jax.nn.one_hot(jnp.cumsum(assigned.sum(2), axis=1).astype(int) - 1, capacity)
    dispatch = slots * assigned.sum(2)[..., None]
    combine = slots * jnp.einsum("gsk,gske->gse", gates, assigned)[..., None]
    sent = constrain(jnp.einsum("gsec,gsm->egcm", constrain(dispatch, tokens), x), by_expert)
    hidden = jax.nn.gelu(jnp.einsum("egcm,emh->egch", sent, params["up"]))
    back = constrain(jnp.einsum("egch,ehm->egcm", hidden, params["down"]), by_expert)
    return constrain(jnp.einsum("gsec,egcm->gsm", constrain(combine, tokens), back), tokens)


@program
def experts_all_to_all():
    d = Devices(expert=8)

    def forward(params, x):
        return routed_experts(d, params, x, d.on("expert"), d.on("expert"))

    return lower(forward, expert_params(d), d.array((BATCH, SEQ, WIDTH), "expert"))


@program
def experts_training():
    d = Devices(data=2, expert=4)
    tokens = ("data", "expert")

    def loss(params, x):
        return jnp.mean(routed_experts(d, params, x, d.on(tokens), d.on("expert", "data")) ** 2)

    return lower_training(loss, expert_params(d), d.array((BATCH, SEQ, WIDTH), tokens))


@program
def experts_dense():
    d = Devices(data=2, expert=4)

    def forward(params, x):
        gates, chosen = lax.top_k(x @ params["router"], 2)
        weights = jnp.einsum("tk,tke->te", jax.nn.softmax(gates), jax.nn.one_hot(chosen, EXPERTS))
        hidden = jax.nn.relu(jnp.einsum("tm,emh->teh", x, params["up"]))
        return jnp.einsum("teh,ehm->tm", hidden * weights[..., None], params["down"]), chosen

    return lower(forward, expert_params(d), d.array((1024, WIDTH), "data"))


@program
def shard_map_tensor_parallel():
    d = Devices(data=2, model=4)
    specs = {"up": P(None, "model"), "down": P("model")}

    @jax.shard_map(mesh=d.mesh, in_specs=(specs, P("data")), out_specs=P("data"))
    def forward(params, x):
        return lax.psum(mlp(params, x), "model")

    return lower(forward, mlp_params(d, "data", "model"), d.array((4096, WIDTH), "data"))


@program
def shard_map_fsdp():
    d = Devices(data=8)

    @jax.shard_map(mesh=d.mesh, in_specs=P("data"), out_specs=P())
    def loss(params, x):
        whole = jax.tree.map(lambda w: lax.all_gather(w, "data", tiled=True), params)
        return lax.pmean(mlp_loss(whole, x), "data")

    params = {"up": d.array((WIDTH, HIDDEN), "data"), "down": d.array((HIDDEN, WIDTH), "data")}
    return lower_training(loss, params, d.array((4096, WIDTH), "data"))


@program
def shard_map_pipeline():
    d = Devices(stage=4, model=2)
    ring = [(stage, (stage + 1) % 4) for stage in range(4)]

    @jax.shard_map(mesh=d.mesh, in_specs=P("stage"), out_specs=P("stage"), axis_names={"stage"})
    def pipeline(params, x):
        own = jax.tree.map(lambda weight: weight[0], params)
        return lax.fori_loop(0, 7, lambda _, x: lax.ppermute(mlp(own, x), "stage", ring), x)

    params = {
        "up": d.array((4, WIDTH, HIDDEN), "stage", None, "model"),
        "down": d.array((4, HIDDEN, WIDTH), "stage", "model"),
    }
    return lower(pipeline, params, d.array((4096, WIDTH), "stage"))


def convolutions(kernels, images):
    for kernel in kernels:
        numbers = ("NHWC", "HWIO", "NHWC")
        images = lax.conv_general_dilated(images, kernel, (1, 1), "SAME", None, None, numbers)
        images = jax.nn.relu(images - images.mean((0, 1, 2)))
    return images


@program
def convolutions_data_parallel():
    d = Devices(data=8)
    kernels, images = [d.array((3, 3, 64, 64))] * 2, d.array((32, 32, 32, 64), "data")
    return lower_training(lambda *both: jnp.mean(convolutions(*both) ** 2), kernels, images)


@program
def convolutions_split_by_rows():
    d = Devices(data=2, rows=4)
    images = d.array((4, 128, 128, 64), "data", "rows")
    return lower(convolutions, [d.array((3, 3, 64, 64))] * 2, images)


@program
def recurrent_network():
    d = Devices(data=2, model=4)

    def run(weights, state, inputs):
        def cell(state, x):
            return (jnp.tanh(state @ weights + x),) * 2

        return lax.scan(cell, state, inputs)

    weights = d.array((HIDDEN, HIDDEN), None, "model")
    inputs = d.array((32, 64, HIDDEN), None, "data", "model")
    return lower(run, weights, d.array((64, HIDDEN), "data", "model"), inputs)


@program
def contrastive_loss():
    d = Devices(data=8)

    def loss(params, images, texts):
        scores = mlp(params, images) @ mlp(params, texts).T
        return -jnp.mean(jax.nn.log_softmax(scores) * jnp.eye(len(scores)))

    return lower_training(loss, mlp_params(d), *[d.array((4096, WIDTH), "data")] * 2)


@program
def sort_on_another_split():
    d = Devices(data=8)

    def ranked(x):
        return jnp.sort(constrain(x, d.on(None, "data")), axis=0)

    return lower(ranked, d.array((2048, 1024), "data"))


@program
def special_functions():
    d = Devices(data=2, model=4)

    def density(x, scale):
        return jax.scipy.special.gammaln(jnp.sinh(x)) * scale, jnp.arccosh(x).sum(0)

    return lower(density, d.array((2048, 1024), "data", "model"), unannotated(2048, 1024))
