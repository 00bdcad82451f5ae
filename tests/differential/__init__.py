"""Random programs dense in sharding conflicts, compared with real Shardy.

tests/compare_with_shardy.py is the command, and tests/propagation/test_differential.py the quick run.
"""
