"""Our side of a comparison. It runs in a worker too, so a crash or a hang is a finding."""

import stablehlo_fast as sf

REFUSAL = sf.Error


def run(text, passes):
    module = sf.parse(text)
    return str(module.run(passes) if passes else module)
