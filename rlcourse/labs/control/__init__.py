"""The control lab: the figures of Sutton and Barto's chapters 2, 6 and 8."""
