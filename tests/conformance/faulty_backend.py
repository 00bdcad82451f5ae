"""A back end that fails in a different way on each of a few ops."""

import os
import time

from stablehlo_fast._conformance.case import reference


def run(text, arrays):
    if "stablehlo.floor" in text:
        os.write(2, b"last words\n")
        os.abort()
    if "stablehlo.ceil" in text:
        raise ValueError("<&\x1b>\nsecond line")
    if "stablehlo.sign" in text:
        raise NotImplementedError("not yet")
    if "stablehlo.tanh" in text:
        time.sleep(1000)
    if "stablehlo.negate" in text:
        return [0 - arrays[0]]  # Wrong at 0 alone, where it loses the sign.
    return reference(text, arrays)
