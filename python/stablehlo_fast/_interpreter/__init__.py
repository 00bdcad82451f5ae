"""The reference interpreter: StableHLO's semantics on NumPy and ml_dtypes."""

from .entry import interpret

__all__ = ["interpret"]
