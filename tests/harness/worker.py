"""Calls functions in another process, so that an abort or an endless loop is just an outcome.

A supervisor process imports one module and forks a child, which answers calls until it dies; the
supervisor then reports the death and forks again. A call costs a round trip over a pipe, and a
death only a fork. The supervisor itself runs nothing, so it never has threads to break a fork.
"""

import importlib
import os
import pickle
import signal
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal, NamedTuple

_LENGTH = struct.Struct("Q")
_MEMORY_LIMIT = 8 << 30
# MLIR contexts only grow, and a fault that doesn't kill at once can leave the heap damaged.
_CALLS_PER_CHILD = 2000
_RETIRED, _CLOSED = 100, 101  # Exit statuses of a child that owes no answer.


class Outcome(NamedTuple):
    """How a call ended: with its value, the text of its exception, or the cause of death."""

    kind: Literal["ok", "refused", "died"]
    value: Any


class Worker:
    """Calls the functions of the module named `module`, one at a time."""

    def __init__(self, module):
        paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
        self._process = subprocess.Popen(
            [sys.executable, "-c", f"import harness.worker as w; w.supervise({module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(filter(None, paths)),
                "OPENBLAS_NUM_THREADS": "1",
            },
        )

    def call(self, function, *args, seconds=60.0):
        """Returns the `Outcome` of `function(*args)`, which may use `seconds` of CPU time."""
        _send(self._process.stdin.fileno(), (function, args, seconds))
        return Outcome(*_receive(self._process.stdout.fileno()))

    def refresh(self):
        """Has the next call answered by a process that has run nothing yet."""
        _send(self._process.stdin.fileno(), None)

    def close(self):
        self._process.stdin.close()
        self._process.stdout.close()
        self._process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


def _send(descriptor, message):
    data = pickle.dumps(message)
    rest = memoryview(_LENGTH.pack(len(data)) + data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _read(descriptor, size):
    data = bytearray()
    while len(data) < size:
        chunk = os.read(descriptor, min(size - len(data), 1 << 16))
        if not chunk:
            raise EOFError("the other process closed its pipe")
        data += chunk
    return data


def _receive(descriptor):
    (size,) = _LENGTH.unpack(_read(descriptor, _LENGTH.size))
    return pickle.loads(_read(descriptor, size))


def _answer_calls(module, replies):
    """Runs in the child, and returns its exit status."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux" and "LD_PRELOAD" not in os.environ:  # Sanitizers reserve terabytes.
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_LIMIT, _MEMORY_LIMIT))
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    for _ in range(_CALLS_PER_CHILD):
        try:
            request = _receive(0)
        except EOFError:
            return _CLOSED
        if request is None:
            break
        function, args, seconds = request
        # CPU time rather than the clock: a busy machine must not look like a hang.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            reply = ("ok", getattr(module, function)(*args))
        except module.REFUSAL as error:
            reply = ("refused", str(error))
        except Exception as error:
            reply = ("died", f"{type(error).__name__}: {error}")
        signal.setitimer(signal.ITIMER_PROF, 0)
        _send(replies, reply)
    return _RETIRED


def supervise(module_name):
    """Serves the module, whose `REFUSAL` names the exceptions with which it turns input down."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the caller, which closes the pipes.
    replies = os.dup(1)
    os.dup2(2, 1)
    module = importlib.import_module(module_name)
    while True:
        child = os.fork()
        if child == 0:
            status = _CLOSED
            try:
                status = _answer_calls(module, replies)
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == _CLOSED:
            os._exit(0)
        if status != _RETIRED:
            _send(replies, ("died", _cause_of_death(status)))


def _cause_of_death(status):
    if status == -signal.SIGPROF:
        return "out of time"
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"
