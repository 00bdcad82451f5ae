"""Our side of a comparison. It runs in a worker too, so a crash or a hang is a finding."""

import stablehlo_fast as sf

REFUSAL = sf.Error


def run(text, passes, generic, locations):
    module = sf.parse(text)
    return (module.run(passes) if passes else module).to_text(generic=generic, locations=locations)
