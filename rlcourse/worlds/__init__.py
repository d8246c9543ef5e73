"""The worlds that agents live in. They neither draw nor print."""
