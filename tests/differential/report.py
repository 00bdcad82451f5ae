"""Turns a mismatch into a small file test."""

from differential.reducer import reduce
from differential.trials import STEPS
from harness.oracle import PIPELINE


def shrink(judge, trial, verdict):
    """Reduces `trial` to a valid program on which the two sides differ in the same way."""

    def still_differs(trial):
        is_valid = judge.oracle.outcome(str(trial.program)).kind == "ok"
        return is_valid and judge.judge(trial).name == verdict.name

    # Spelled out, the pipeline can lose the passes that don't matter.
    whole = trial.passes
    if whole[0].startswith(PIPELINE):
        flatten = STEPS.index("sdy-flatten-call-graph")
        trial.passes = STEPS[:flatten] + STEPS[flatten + 2 * (whole != [PIPELINE]) :]
        if not still_differs(trial):
            trial.passes = whole
    reduce(trial, still_differs)


def as_file_test(judge, trial):
    """The trial's input, in the pretty form if the mismatch survives that, and what went wrong."""
    text, passes = judge.input_of(trial), ",".join(trial.passes)
    verdict = judge.judge(trial, text)
    pretty = judge.oracle.outcome(text, locations=trial.program.has_locations)
    if pretty.kind == "ok" and judge.judge(trial, pretty.value).name == verdict.name:
        text = pretty.value
    comments = [f"PASSES: {passes}", f"{verdict.name}:", *(verdict.detail or "").splitlines()]
    return "".join(f"// {line}\n" for line in comments) + text
