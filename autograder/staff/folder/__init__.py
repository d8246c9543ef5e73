"""What an --out folder keeps, and reading it back as facts."""
