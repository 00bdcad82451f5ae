"""Runs a back end in another process, so that a crash or a hang costs one case."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from .._error import Error
from .._interpreter.numerics import Array

_START_SECONDS = 300


class Reply(NamedTuple):
    kind: Literal["ran", "unsupported", "error", "crash"]
    outputs: Sequence[Array] = ()
    message: str = ""


class IsolatedBackend:
    """The callable that `name` spells as MODULE:FUNCTION. Its process starts again if it dies."""

    def __init__(self, name: str, seconds: float) -> None:
        self._name, self._seconds = name, seconds
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._log = Path(self._folder.name, "log")
        self._process: Any = None
        self._pipe: Any = None

    def __enter__(self) -> IsolatedBackend:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()
        self._folder.cleanup()

    def run(self, text: str, arrays: Sequence[Array]) -> Reply:
        if self._process is None:
            self._start()
        self._log.write_bytes(b"")
        with suppress(OSError):  # If the process has died, the reply says so.
            self._pipe.send((text, list(arrays)))
        return self._reply(self._seconds)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._log.touch()
        self._process = context.Process(target=_serve, args=(self._name, theirs, self._log))
        self._process.start()
        theirs.close()
        if (reply := self._reply(_START_SECONDS)).kind != "ran":
            raise Error(f"can't load the back end '{self._name}': {reply.message}")

    def _reply(self, seconds: float) -> Reply:
        try:
            if self._pipe.poll(seconds):
                return Reply(*self._pipe.recv())
            cause = f"no answer in {seconds:g} s"
        except (EOFError, OSError):
            self._process.join(seconds)
            code = self._process.exitcode or 0
            cause = f"died: {signal.strsignal(-code)}" if code < 0 else f"exited with {code}"
        self._stop()
        said = self._log.read_bytes()[:2000].decode(errors="replace").strip()
        return Reply("crash", message=f"{cause}\n{said}".strip())

    def _stop(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None


def _serve(name: str, pipe: Any, log: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us.
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        backend = _load(name)
    except Exception as error:
        pipe.send(Reply("error", message=_described(error)))
        return
    pipe.send(Reply("ran"))
    with suppress(EOFError):
        while True:
            pipe.send(_call(backend, *pipe.recv()))


def _load(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    sys.path.append(os.getcwd())
    backend = getattr(import_module(module), attribute)
    if not callable(backend):
        raise TypeError(f"{attribute} is not callable")
    return backend


def _call(backend: Callable[..., Any], text: str, arrays: list[Array]) -> Reply:
    try:
        outputs = backend(text, arrays)
        if not isinstance(outputs, list | tuple):
            raise TypeError(f"a back end returns a list of arrays, not {type(outputs).__name__}")
        arrays = [np.asarray(output) for output in outputs]
        if any(array.dtype.hasobject for array in arrays):
            raise TypeError("a back end returns a list of arrays of numbers")
        return Reply("ran", arrays)
    except NotImplementedError as error:
        return Reply("unsupported", message=str(error))
    except Exception as error:
        return Reply("error", message=_described(error))


def _described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:2000]
