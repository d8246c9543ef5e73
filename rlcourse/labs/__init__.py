"""The labs' experiments: they measure, and draw what they measured."""
