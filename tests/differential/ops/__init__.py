"""Makers of ops, by family. A maker takes a Builder and appends one op and what that needs."""
