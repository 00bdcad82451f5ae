"""JAX programs for 8 devices, with and without sharding mistakes. Importing them imports jax."""
