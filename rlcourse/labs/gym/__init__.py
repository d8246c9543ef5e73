"""The classic QLearningAgent on any discrete Gymnasium environment."""
