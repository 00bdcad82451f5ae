"""MLIR bytecode and portable artifacts, which jaxlib reads and writes in a process of its own."""
