"""Runs `stablehlo-fast` as a user does: in a process of its own."""

import subprocess
import sys

PROGRAM = [sys.executable, "-m", "stablehlo_fast"]


def command(*arguments, stdin="", stdout=subprocess.PIPE, **settings):
    """Returns the finished process, with `stdout` and `stderr` as text."""
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        timeout=120,
        check=False,
        **settings,
    )
    done.stdout = (done.stdout or b"").decode().replace("\r\n", "\n")
    done.stderr = done.stderr.decode().replace("\r\n", "\n")
    return done
