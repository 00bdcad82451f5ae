"""Fixtures for the tests that need jax or real Shardy."""

import os

import pytest

from harness.needs import unavailable
from harness.oracle import Oracle, why_unavailable

# Read when jax starts, so they are set before any test module imports it.
os.environ.setdefault("JAX_PLATFORMS", "cpu")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "8")


def pytest_addoption(parser):
    parser.addoption(
        "--update",
        action="store_true",
        help="record the file tests from Shardy, the table of options, and new public names",
    )


@pytest.fixture(scope="session")
def needs_jax():
    if reason := why_unavailable():
        unavailable(reason)


@pytest.fixture(scope="session")
def jax(needs_jax):
    """The jax module, with 8 CPU devices."""
    import jax

    return jax


@pytest.fixture(scope="session")
def oracle(needs_jax):
    with Oracle() as shardy:
        yield shardy
