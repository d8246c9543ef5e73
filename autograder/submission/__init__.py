"""A student's files: which of them count, loading them, and explaining what goes wrong in them."""
