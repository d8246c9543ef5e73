"""The --out folder of `batch`: the facts that it keeps, and how they are replaced safely."""
