"""A result as people read it: as text, or as a page."""
