"""Reports each tensor's sharding, the estimated memory and traffic, and likely mistakes."""

from __future__ import annotations

import argparse

from .._io.output import write_output
from .._report.analyze import analyze
from .arguments import add_input, add_output, add_overrides, load_input, overrides_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input(parser)
    add_output(parser)
    add_overrides(parser)
    parser.add_argument("--json", action="store_true", help="print the whole report as JSON")
    parser.add_argument(
        "--no-xla-rules",
        dest="xla_rules",
        action="store_false",
        help="use only Shardy's own op rules, without those that XLA adds in a compile",
    )


def run(args: argparse.Namespace) -> int:
    overrides = overrides_from(args.set) or None
    report = analyze(load_input(args.file, args), overrides=overrides, xla_rules=args.xla_rules)
    if args.json:
        import json

        text = json.dumps(report.to_dict())
    else:
        text = str(report)
    write_output(args.output, f"{text}\n".encode(errors="backslashreplace"))
    return 0
