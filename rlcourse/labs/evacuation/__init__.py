"""The grid evacuation lab's experiments and figures."""
