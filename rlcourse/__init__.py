"""An autograded reinforcement-learning course."""
