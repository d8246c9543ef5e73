"""The three classic demos. Each has its command and its view, and they share the live checks."""
