"""The campus lab's experiment."""
