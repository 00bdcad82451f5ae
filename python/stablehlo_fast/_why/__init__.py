"""`why`: how each axis came to a tensor, or where it stopped."""
