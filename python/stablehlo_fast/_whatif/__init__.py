"""Overrides, and sweeps over them: what a change would do, without tracing again."""
