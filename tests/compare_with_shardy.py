"""Compares stablehlo_fast with real Shardy on random programs, and shrinks each mismatch.

A seed always gives the same program and passes. A mismatch is printed as a file test.
"""

import argparse
import collections
import sys

from differential.judge import Judge
from differential.report import as_file_test, shrink
from differential.trials import KINDS, random_trial
from harness.oracle import why_unavailable


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed (default 0)")
    parser.add_argument("--count", type=int, default=20_000, help="how many (default 20000)")
    parser.add_argument("--kind", nargs="+", choices=KINDS, default=list(KINDS), help="what to run")
    parser.add_argument("--shrink", type=int, default=3, help="mismatches to shrink (default 3)")
    parser.add_argument("--stop", type=int, default=20, help="mismatches to stop at (default 20)")
    parser.add_argument("--show", action="store_true", help="print each trial in full")
    parser.add_argument("--any-jaxlib", action="store_true", help="accept any release of jaxlib")
    return parser.parse_args()


def main():
    arguments = parse_arguments()
    if reason := why_unavailable(any_version=arguments.any_jaxlib):
        sys.exit(reason)
    tally = collections.Counter()
    mismatches = 0
    with Judge() as judge:
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            trial = random_trial(seed, arguments.kind)
            verdict = judge.judge(trial)
            tally[verdict.name] += 1
            if arguments.show and verdict.name != "no input":
                print(as_file_test(judge, trial))
            if verdict.detail is None:
                continue
            mismatches += 1
            summary = "" if verdict.name == "different output" else " ".join(verdict.detail.split())
            print(f"seed {seed}: {verdict.name} {summary[:200]}", flush=True)
            if mismatches <= arguments.shrink:
                shrink(judge, trial, verdict)
                print(as_file_test(judge, trial), flush=True)
            if mismatches == arguments.stop:
                break
    counts = ", ".join(f"{name}: {count}" for name, count in tally.most_common())
    print(f"{mismatches} mismatches in {tally.total()} programs ({counts})")
    # A jaxlib that the harness can't drive dies on every program, which is no mismatch.
    if tally.total() >= 100 and tally["same output"] < tally.total() / 2:
        print("too few outputs were compared for that to mean anything")
        return 1
    return 1 if mismatches else 0


if __name__ == "__main__":
    sys.exit(main())
