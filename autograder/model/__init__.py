"""What every part shares: a course, its assignments and their manifests, and a result."""
