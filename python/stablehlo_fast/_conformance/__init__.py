"""The conformance suite: generated programs, run on a back end and held to the interpreter."""
