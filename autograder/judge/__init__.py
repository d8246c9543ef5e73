"""The judge: it runs the checks and keeps the score, and never runs student code itself."""
