"""Analyses many variants of one module."""
