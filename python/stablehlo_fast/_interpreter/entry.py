"""`interpret`, from the caller's arrays to the results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MutableSequence, Sequence
from typing import Any

import numpy as np

from .._error import Error
from .._module import Module
from ..ir import Function
from . import ops  # noqa: F401  Fills the registry.
from .fault import Fault
from .grid import Grid, Host, Process
from .program import Frame, Program, error_at
from .values import admit, release


def interpret(
    module: Module,
    *arrays: Any,
    function: str | None = None,
    grid: tuple[int, int] | None = None,
    custom_calls: Mapping[str, Callable[..., Any]] | None = None,
    infeed: Iterable[Any] = (),
    outfeed: MutableSequence[Any] | None = None,
    probes: dict[str, list[Any]] | None = None,
) -> list[Any]:
    """Runs a function of `module` on NumPy, and returns its results as a list of arrays.

    A tuple goes in and out as a Python tuple, a token as None, and a quantized tensor as its
    stored integers.

    Args:
        module: What to run. Shardings change no result.
        arrays: The arguments. An array must have the argument's dtype; Python numbers take it.
        function: The name of the function. The default is `main`; in a module without one, every
            public function without arguments runs, and their results are joined.
        grid: `(replicas, partitions)`, to run one process for each place in that grid. Each
            argument and result then has a leading axis over the processes, replica by replica.
        custom_calls: A function for each `call_target_name`. It takes the operands, and the
            entries of a dictionary `backend_config` as keywords. It returns the result, or a
            sequence if there are several.
        infeed: The queue from which `stablehlo.infeed` takes one item for each tensor.
        outfeed: The queue to which `stablehlo.outfeed` appends its tensors.
        probes: Receives, under each id, the list of tensors that `interpreter.probe` saw.

    Raises:
        Error: An argument does not fit, a check fails, or an op cannot run.
    """
    if not isinstance(module, Module):
        raise Error(f"interpret takes a Module, from parse or load, not {type(module).__name__}")
    if not isinstance(function, str | None):
        raise Error(f"function must be a name, such as 'main', not {function!r}")
    if grid is not None and not (
        isinstance(grid, tuple | list)
        and len(grid) == 2
        and all(isinstance(size, int) and size > 0 for size in grid)
    ):
        raise Error(f"grid must be two positive integers, (replicas, partitions), not {grid!r}")
    program = Program(module)
    host = Host(
        custom_calls or {},
        iter(infeed),
        [] if outfeed is None else outfeed,
        {} if probes is None else probes,
    )
    results = []
    for entry in entry_points(module, function):
        try:
            with np.errstate(all="ignore"):
                results += _run(program, entry, arrays, grid, host)
        except Fault as fault:
            raise error_at(entry.operation, str(fault)) from None
        except RecursionError:
            cause = "calls or regions nest too deeply"
            raise error_at(entry.operation, cause) from None
        except MemoryError:
            cause = "the results are too big for memory"
            raise error_at(entry.operation, cause) from None
    return results


def entry_points(module: Module, name: str | None) -> list[Function]:
    functions = module.functions
    wanted = "main" if name is None else name.removeprefix("@")
    if wanted in functions:
        return [functions[wanted]]
    if name is None:
        found = [f for f in functions.values() if f.is_public and f.body and not f.arguments]
        if found:
            return found
    names = [f"@{known}" for known in functions]
    listed = ", ".join(names[:8] + ["..."] * (len(names) > 8)) or "no functions"
    raise Error(f"no function @{wanted} to run; the module has {listed}")


def _run(
    program: Program,
    function: Function,
    arrays: Sequence[Any],
    grid: tuple[int, int] | None,
    host: Host,
) -> list[Any]:
    body = program.function(function.name)
    types = body.argument_types
    if len(arrays) != len(types):
        raise Fault(f"takes {len(types)} argument{'s' * (len(types) != 1)}, but got {len(arrays)}")
    processes = Grid(*(grid or (1, 1)), host)

    def run(process: Process) -> list[Any]:
        arguments = []
        for index, (array, type) in enumerate(zip(arrays, types, strict=True)):
            what = f"argument {index}"
            if grid is not None:
                array = _share_of(process, array, what)
                what += f" of process {process.id}"
            arguments.append(admit(array, type, what))
        return body.run(Frame({}, process), arguments)

    results = processes.run(run)
    if grid is None:
        return [release(result) for result in results[0]]
    return [_stack(shares) for shares in zip(*results, strict=True)]


def _share_of(process: Process, value: Any, what: str) -> Any:
    if value is None:
        return None
    if isinstance(value, tuple):
        return tuple(_share_of(process, member, what) for member in value)
    size = process.grid.size
    if not (isinstance(value, list) or np.ndim(value)) or len(value) != size:
        raise Fault(f"{what} needs a leading axis of {size}, with one entry for each process")
    return value[process.id]


def _stack(shares: Sequence[Any]) -> Any:
    if isinstance(shares[0], tuple):
        return tuple(map(_stack, zip(*shares, strict=True)))
    if shares[0] is not None and len({share.shape for share in shares}) > 1:
        raise Fault("the processes return tensors of different shapes")
    return None if shares[0] is None else np.stack(shares)
