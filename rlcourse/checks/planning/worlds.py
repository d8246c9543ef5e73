"""Small random MDPs. Each difficulty can be left out, so that a mistake costs points only once."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rlcourse.classic.mdp import Action, MarkovDecisionProcess, State
from rlcourse.diagnosis.backup import Backup, Outcome
from rlcourse.planning_harness import Steps
from rlcourse.worlds.gridworld import TERMINAL_STATE as END

Values = Mapping[State, Any]
# For each state: its reward, or one for each action; and where each action leads.
Sketch = Mapping[State, tuple[float | list[float], Sequence[State]]]

STATES = "ABCDEF"
UNREACHED = "Z"
ACTIONS = ("left", "right", "wait")
DISCOUNTS = (0.5, 0.6, 0.7, 0.8)
CHANCES = (0.2, 0.3, 0.4, 0.6, 0.7, 0.8)
LARGEST_REWARD = 30


@dataclass(frozen=True)
class World:
    steps: Steps
    discount: float
    slack: float = 0.0

    @classmethod
    def of(cls, mdp: MarkovDecisionProcess, discount: float, slack: float = 0.0) -> "World":
        """Write another MDP out as a table."""
        steps: dict[State, Any] = {state: {} for state in mdp.getStates()}
        for state, actions in steps.items():
            for action in mdp.getPossibleActions(state):
                row = mdp.getTransitionStatesAndProbs(state, action)
                actions[action] = [(to, p, mdp.getReward(state, action, to)) for to, p in row]
        return cls(steps, discount, slack)

    @property
    def states(self) -> list[State]:
        return list(self.steps)

    @property
    def live(self) -> list[State]:
        """The states that are not terminal."""
        return [state for state, actions in self.steps.items() if actions]

    def successors(self, state: State) -> set[State]:
        return {to for row in self.steps[state].values() for to, p, _ in row if p > 0}

    def backup(self, state: State, values: Values) -> Backup:
        outcomes = {
            action: [Outcome(to, p, reward, values[to]) for to, p, reward in row]
            for action, row in self.steps[state].items()
        }
        return Backup(state, outcomes, self.discount, values[state], self.slack)


@dataclass(frozen=True)
class Worlds:
    """A kind of MDP. The defaults give the plainest: one that forgives most mistakes."""

    noisy: bool = False  # an action has two outcomes
    loops: bool = False  # a step may lead to an earlier state, so the order of backups matters
    step_rewards: bool = False  # a reward depends on the action and the next state too
    scale: float = 1.0  # what the rewards are multiplied by
    unreached: bool = False  # there is a state that nothing leads to
    ends_later: bool = False  # the first state is not the terminal one
    renamed: bool = False  # the states are numbers, and two of them are terminal
    actions: Sequence[Action] = ACTIONS
    # These three work around a mistake.
    ends: bool = True  # otherwise the terminal state gets an action
    discount: float | None = None
    slack: float = 0.0

    def draw(self, rng: random.Random, size: int) -> World:
        """Return a world with `size` states that are not terminal."""
        names = list(STATES[:size])
        rewards = rng.sample(range(1, LARGEST_REWARD), size)
        steps = {END: self._end()}
        for number, state in enumerate(names):
            targets = [*names[0 if self.loops else number :], END]
            # These ways out make sure that every state, the first one too, can be reached.
            sure = [[*names, END][number + 1]]
            if number == (size - 1 if self.loops else 0):
                sure.append(names[0])
            count = max(2, min(size, len(ACTIONS), len(targets)))
            # The first state has no sure way to the end, so none of its actions is worth only R.
            others = [to for to in targets if to not in sure and (number or to != END)]
            heads = sure + rng.sample(others, count - len(sure))
            rng.shuffle(heads)
            steps[state] = self._actions(rng, rewards[number], heads, targets)
            if self.unreached and number == 0:
                steps[UNREACHED] = self._actions(rng, LARGEST_REWARD, names[1:], targets[1:])
        return self._world(rng, steps)

    def sketched(self, rng: random.Random, sketch: Sketch) -> World:
        """Return a world of a given shape, in which each action has one outcome."""
        steps = {END: self._end()}
        for state, (reward, targets) in sketch.items():
            rewards = reward if isinstance(reward, list) else [reward] * len(targets)
            rows = zip(self.actions, targets, rewards, strict=False)
            steps[state] = {action: [(target, 1.0, float(r))] for action, target, r in rows}
        return self._world(rng, steps)

    def _end(self) -> dict[Action, Any]:
        return {} if self.ends else {self.actions[-1]: [(END, 1.0, 0.5 * self.scale)]}

    def _actions(
        self, rng: random.Random, reward: int, heads: list[State], targets: list[State]
    ) -> dict[Action, Any]:
        """Return an action for each of `heads`. With noise, it may lead to another target."""

        def pay() -> float:
            return self.scale * (rng.randint(1, LARGEST_REWARD) if self.step_rewards else reward)

        actions = {}
        for action, head in zip(self.actions, heads, strict=False):
            chance = rng.choice(CHANCES) if self.noisy else 1.0
            actions[action] = [(head, chance, pay())]
            if self.noisy:
                other = rng.choice([target for target in targets if target != head])
                actions[action].append((other, round(1 - chance, 1), pay()))
        return actions

    def _world(self, rng: random.Random, steps: dict[State, Any]) -> World:
        if self.renamed:
            steps = _numbered(rng, steps | {"another end": self._end()})
        if self.ends_later:
            end, *order = steps
            order.insert(rng.randint(1, len(order)), end)
            steps = {state: steps[state] for state in order}
        discount = rng.choice(DISCOUNTS) if self.discount is None else self.discount
        return World(steps, discount, self.slack * abs(self.scale))


def _numbered(rng: random.Random, steps: Steps) -> dict[State, Any]:
    """Give the states numbers, in no order. A state that is not terminal gets 0."""
    numbers = rng.sample(range(1, 3 * len(steps)), len(steps))
    new = dict(zip(steps, numbers, strict=True)) | {STATES[1]: 0}
    return {
        new[state]: {a: [(new[to], p, r) for to, p, r in row] for a, row in actions.items()}
        for state, actions in steps.items()
    }
