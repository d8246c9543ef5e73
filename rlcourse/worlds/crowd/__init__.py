"""A crowd of disks that leaves the unit square: Maury and Venel's model."""
