"""Small JAX programs of the kinds that people shard, lowered with random input shardings.

A program takes a mesh with the axes "data", "model" and "expert", and returns a function and a
tuple of the shapes of its arguments. Import these modules only when jax is known to be there.
"""
