"""XLA's CPU back end, through jax."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.extend import backend
from jaxlib import xla_client

from .._interpreter.numerics import Array
from .case import replicas_of

# This module is imported only in the process that runs the back end.
jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 4)


def run(text: str, arrays: Sequence[Array]) -> list[Array]:
    if "stablehlo.infeed" in text or "stablehlo.outfeed" in text:
        raise NotImplementedError("jaxlib has no way to reach the queues")
    replicas = replicas_of(text)
    devices = jax.devices()[:replicas]
    options = backend.get_compile_options(num_replicas=replicas, num_partitions=1)
    device_list = xla_client.DeviceList(tuple(devices))
    executable = backend.get_backend().compile_and_load(text, device_list, options)
    arguments = [_spread(x, devices) if replicas > 1 else jax.device_put(x) for x in arrays]
    results = executable.execute_sharded(arguments).disassemble_into_single_device_arrays()
    stacked = [np.stack([np.asarray(share) for share in shares]) for shares in results]
    return stacked if replicas > 1 else [x[0, ...] for x in stacked]


def _spread(x: Array, devices: Sequence[Any]) -> Any:
    """An array that claims to be replicated, while each device has its own row of `x`."""
    mesh = jax.sharding.Mesh(np.array(devices), ("replica",))
    sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec())
    shares = [jax.device_put(x[index, ...], device) for index, device in enumerate(devices)]
    return jax.make_array_from_single_device_arrays(x.shape[1:], sharding, shares)
