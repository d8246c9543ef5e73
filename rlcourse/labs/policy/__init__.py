"""The policy lab: REINFORCE and PPO, put together from the student's functions."""
