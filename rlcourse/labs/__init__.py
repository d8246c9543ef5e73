"""The labs. Each package holds one lab: its command, world, picture, experiment and solver."""
