"""Making an assignment: stubs, stored values, variants, and the proof that it grades rightly."""
