"""The `stablehlo-fast` command.

A command is a module of this package, imported only when it runs. It has a docstring for its
`--help`, `add_arguments(parser)`, and `run(args)`, which returns the exit status.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from .. import __version__
from .._error import Error, did_you_mean, printable

PROGRAM = "stablehlo-fast"
COMMANDS = {
    "propagate": "run Shardy's propagation pipeline and print the module",
    "convert": "write a module as a portable artifact, or as text",
}
_BAD_INPUT = 2
_INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=_formatter, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"error: {printable(message)}\nSee '{self.prog} --help'.\n")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # With no width, argparse imports shutil, and so three compression libraries, on every run.
    return argparse.RawDescriptionHelpFormatter(prog, width=100, max_help_position=36)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        status = _dispatch(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except Error as error:
        return fail(error)
    except MemoryError:
        return fail(Error("out of memory"))
    except OSError as error:
        return fail(_plain(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def fail(error: Error, status: int = _BAD_INPUT) -> int:
    """Prints the one message of a command that failed, and returns its status."""
    print(f"error: {error}", file=sys.stderr)
    return status


def command_parser(name: str) -> Parser:
    command = import_module(f"{__name__}.{name}")
    parser = Parser(prog=f"{PROGRAM} {name}", description=command.__doc__)
    command.add_arguments(parser)
    parser.set_defaults(run=command.run)
    return parser


def _dispatch(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        _run_without_command(arguments)
    parser = command_parser(arguments[0])
    args, unknown = parser.parse_known_args(arguments[1:])
    if unknown:
        flag = unknown[0].partition("=")[0]
        hint = did_you_mean(flag, parser._option_string_actions) if flag.startswith("-") else ""
        parser.error(f"unknown argument '{flag}'{hint}")
    return int(args.run(args))


def _run_without_command(arguments: Sequence[str]) -> NoReturn:
    parser = Parser(
        prog=PROGRAM,
        usage="%(prog)s COMMAND ...",
        description="Shardy's sharding propagation for StableHLO, without LLVM.\n\ncommands:\n"
        + "\n".join(f"  {name:11} {summary}" for name, summary in COMMANDS.items()),
        epilog="Exit status: 0 fine, 1 a check failed, 2 bad input or usage.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    if arguments and not arguments[0].startswith("-"):
        parser.error(f"unknown command '{arguments[0]}'{did_you_mean(arguments[0], COMMANDS)}")
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    parser.exit(_BAD_INPUT)


def _plain(error: OSError) -> Error:
    import errno

    from .._io.output import reason, standard_output_error

    if error.filename is not None:
        return Error(reason(error), os.fsdecode(error.filename))
    if error.errno in (errno.EPIPE, errno.ENOSPC):
        return standard_output_error(error)
    return Error(reason(error))
