"""What only the course staff use. None of it is needed to grade your own work."""
