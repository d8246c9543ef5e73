"""The judge's side of the workers: starting them, talking to them and stopping them."""
