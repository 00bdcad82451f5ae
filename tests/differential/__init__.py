"""Random programs dense in sharding conflicts, compared with real Shardy.

tests/compare_with_shardy.py is the command; tests/test_differential.py is the quick run.
"""
