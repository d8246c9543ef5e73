"""Building the browser workspace. frontend/ is its page, and autograder/browser/ its Python."""
