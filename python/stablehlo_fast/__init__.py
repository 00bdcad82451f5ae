"""Shardy's sharding propagation for StableHLO, without LLVM."""
