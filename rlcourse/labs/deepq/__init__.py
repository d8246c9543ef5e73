"""The Deep Q lab. Students meet its other parts as `nn` and `deepQLearningAgents`."""
