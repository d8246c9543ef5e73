"""A store of past experience, which recent editions of the classic stub import."""

import random
from typing import Any, NamedTuple


class Transition(NamedTuple):
    state: Any
    action: Any
    reward: float
    next_state: Any
    done: bool


class ReplayMemory:
    """Keeps the latest `capacity` transitions."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.memory: list[Transition] = []
        self.position = 0

    def push(self, state: Any, action: Any, reward: float, next_state: Any, done: bool) -> None:
        """Add a transition. When the memory is full, it takes the place of the oldest."""
        transition = Transition(state, action, reward, next_state, done)
        if len(self.memory) < self.capacity:
            self.memory.append(transition)
        else:
            self.memory[self.position] = transition
        self.position = (self.position + 1) % self.capacity

    def pop(self, batch_size: int) -> list[Transition]:
        """Return that many transitions, picked at random. They stay in the memory."""
        return random.sample(self.memory, batch_size)

    def __len__(self) -> int:
        return len(self.memory)
