"""For tests that need something which may not be installed."""

import os

import pytest


def unavailable(reason):
    """Skips the test; with STABLEHLO_FAST_REQUIRE_ORACLE=1, as in CI, fails it instead."""
    if os.environ.get("STABLEHLO_FAST_REQUIRE_ORACLE") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
