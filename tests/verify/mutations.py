"""Mutates the tables' cases at random, and compares our verdicts with MLIR's.

python -m verify.mutations [--count N] [--seed N] [--only TEXT] [FILE...]

Run it in tests/. FILEs are more modules to start from, split at `// -----`.
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

import stablehlo_fast as sf
from harness.oracle import Oracle
from verify.tables import cases, mlir_agrees, op_module

_STRICTER = [case.reason for case in cases() if case.reason and not mlir_agrees(case.name)]
_NUMBERS = ["0", "1", "2", "3", "4", "5", "6", "8", "-1", "-2"]
_HUGE = ["4294967296", "9223372036854775807", "-9223372036854775807"]
_QUANTIZED = ["i8:f32, 1.0", "i8:f32, 2.0:1", "u8:f32, 1.0", "ui8:f32, 1.0", "i16:f32, 1.0"]
_QUANTIZED += ["i8:f16, 1.0", "i8<-9:9>:f32, 1.0", "i8:f32:0, {1.0, 2.0}", "i8:f32:1, {1.0, 1.0}"]
_ELEMENTS = [
    "i1",
    "i4",
    "i7",
    "i8",
    "i32",
    "i64",
    "ui8",
    "ui32",
    "si8",
    "index",
    "f8E5M2",
    "f8E4M3FN",
    "bf16",
    "f16",
    "tf32",
    "f32",
    "f64",
]
_ELEMENTS += ["complex<f32>", "complex<f64>", *(f"!quant.uniform<{q}>" for q in _QUANTIZED)]
_WHOLE = ["!stablehlo.token", "tuple<>", "tuple<tensor<2xf32>>", "memref<2xf32>", "tensor<*xf32>"]
_AXES = ['"x"', '"y"', '"z"', '"x":(1)2', '"x":(2)2', '"x", "y"', ""]
_ELEMENT = r"(?<![A-Za-wyz\d])(?:u?i\d+|b?f\d+|c32|c64|q\([^)]*\))(?![\w:])"
_TENSOR = rf"(?<=[( ])(?:[\d?]+x)*{_ELEMENT}(?=[,)])"


def _bounded(rng, tensor):
    """Makes one dimension of a tensor in shorthand dynamic, with a bound near its size."""
    *sizes, element = re.split(r"(?<=[\d?])x", tensor)
    if not sizes:
        return tensor
    at = rng.randrange(len(sizes))
    bounds = ["?"] * len(sizes)
    bounds[at] = str(int(sizes[at].replace("?", "4")) + rng.choice([-1, 0, 0, 1]))
    sizes[at] = "?"
    return f"tensor<{'x'.join([*sizes, element])}, #bounds<{', '.join(bounds)}>>"


# Each is a pattern, and what can replace a match.
_MUTATIONS = [
    (r"(?<![\w.%#^])-?\d+(?![\w.])", lambda rng, _: rng.choice(_NUMBERS)),
    (r"(?<![\w.%#^])-?\d+(?![\w.])", lambda rng, _: rng.choice(_NUMBERS * 3 + _HUGE)),
    (r"(?:(?<=[(< ])|(?<=\dx))\d+x", lambda rng, _: rng.choice("012348??") + "x"),
    (r"(?:(?<=[(< ])|(?<=\dx))\d+x", lambda rng, old: rng.choice(["", "?x", old + "1x", old * 2])),
    (_ELEMENT, lambda rng, _: rng.choice(_ELEMENTS)),
    (_ELEMENT, lambda rng, old: rng.choice([*_ELEMENTS, "2x" + old, "?x" + old])),
    (_TENSOR, _bounded),
    (_TENSOR, lambda rng, old: rng.choice([*_WHOLE, f"{old}, {old}", ""])),
    (r"(?<=\[)[\d, -]+(?=\])", lambda rng, old: rng.choice(["", f"{old}, 1", old[::-1]])),
    (r"=\[[\d \[\]-]+\]", lambda *_: ""),
    (r"\b\w+(?= = )", lambda *_: "other.name"),
    (r"true|false", lambda rng, _: rng.choice(["true", "false", "1"])),
    (r'"[a-z]"(?::\(\d+\)\d+)?(?!=)', lambda rng, _: rng.choice(_AXES)),
    (r"(?<=\{)(?=\})", lambda rng, _: rng.choice([*_AXES, "?"])),
    (
        r"(?<=<)@\w+",
        lambda rng, _: rng.choice(["@m", "@n", "mesh<[]>", "mesh<[], device_ids=[0]>"]),
    ),
    (r"(?:un)?re(?:plicat|duc)ed=\w*", lambda rng, _: rng.choice(["replicated=", "unreduced=max"])),
    (r"%\w+(?=[,) ][^=])", lambda rng, _: rng.choice(["%a", "%b", "%0", "%1"])),
]


def mutated(rng, source):
    """Changes one match of a random pattern, or every place that has the same text."""
    for pattern, replacement in rng.sample(_MUTATIONS, len(_MUTATIONS)):
        if matches := list(re.finditer(pattern, source)):
            return _replaced(rng, source, matches, replacement)
    return source


def _replaced(rng, source, matches, replacement):
    chosen = rng.choice(matches)
    new = replacement(rng, chosen[0])
    if rng.random() < 0.6:
        return source[: chosen.start()] + new + source[chosen.end() :]
    return chosen.re.sub(lambda match: new if match[0] == chosen[0] else match[0], source)


def mutants(seed, count, starts):
    """Yields the source and the module of each mutant; `starts` has (source, is_shorthand)."""
    rng = random.Random(seed)
    for _ in range(count):
        source, is_shorthand = rng.choice(starts)
        for _ in range(rng.choice([1, 1, 2, 3])):
            source = mutated(rng, source)
        yield source, op_module(source) if is_shorthand else source


def valid_starts():
    # We don't read the dimension numbers of MHLO's ragged dot.
    valid = [case for case in cases() if not case.reason and "mhlo.ragged_dot" not in case.source]
    return [(case.source, case.source != case.text) for case in valid]


def our_refusal(text):
    try:
        str(sf.parse(text))
    except sf.Error as error:
        return error.cause
    return None


def agrees(kind, cause):
    """Whether our refusal fits MLIR's outcome, but for the differences that the docs list."""
    if kind == "died" or (cause and any(part in cause for part in _STRICTER)):
        return True
    return (kind == "refused") == bool(cause)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="start only from cases that match this pattern")
    args = parser.parse_args()
    sections = [text for file in args.files for text in file.read_text().split("\n// -----\n")]
    starts = [(text, False) for text in sections] or valid_starts()
    starts = [start for start in starts if re.search(args.only, start[0])]

    totals, shortest = Counter(), {}
    with Oracle() as oracle:
        for source, text in mutants(args.seed, args.count, starts):
            kind, message = oracle.outcome(text)
            cause = our_refusal(text)
            totals[kind, agrees(kind, cause)] += 1
            if not agrees(kind, cause):
                why = f"ours: {cause}" if cause else f"MLIR: {message.partition('error: ')[2]}"
                why = re.sub(r'"-":\d+:\d+: ', "", why.partition("\n")[0])[:260]
                key = source.split()[0], re.sub(r"'?tensor<\S*|!quant\S*|[\d?-]+", "", why)[:60]
                shortest[key] = min(shortest.get(key, (source, why)), (source, why), key=_length)
    for _, (source, why) in sorted(shortest.items()):
        print(f"{source}\n    {why}")
    for kind in ("ok", "refused"):
        print(f"MLIR {kind}: we agree on {totals[kind, True]}, and differ on {totals[kind, False]}")
    return 1 if shortest else 0


def _length(finding):
    return len(finding[0])


if __name__ == "__main__":
    sys.exit(main())
