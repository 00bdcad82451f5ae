"""The asv benchmarks. docs/performance.md says how to run them."""
