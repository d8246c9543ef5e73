"""The grading engine: it grades any Python assignment and knows nothing of the subject."""

__version__ = "0.3.0"
