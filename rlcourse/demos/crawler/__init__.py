"""The crawler demo."""
