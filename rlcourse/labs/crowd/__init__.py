"""The crowd lab's experiment."""
