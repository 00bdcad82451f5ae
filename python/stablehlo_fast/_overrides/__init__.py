"""Changes to a traced module's annotations and meshes."""
