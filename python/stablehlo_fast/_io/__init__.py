"""Reading modules and writing files."""
