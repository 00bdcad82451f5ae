"""Passes: their options, the pipeline syntax, and running them."""
