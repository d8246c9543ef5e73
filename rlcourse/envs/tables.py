"""The transition table that Gymnasium's small environments publish as `P`."""

# P[state][action] lists what may happen: (probability, next state, reward, terminated).
Outcome = tuple[float, int, float, bool]
Table = dict[int, dict[int, list[Outcome]]]
