"""Checking a student's learner while a demo runs: its updates, and how it chooses."""

from collections import deque
from collections.abc import Iterator
from inspect import signature
from typing import Any

from rlcourse.demos import inspection
from rlcourse.demos.inspection import Unreadable
from rlcourse.demos.live_checks.choosing import ChoiceCheck
from rlcourse.demos.live_checks.tally import Answer, Tally
from rlcourse.demos.live_checks.updates import SeenUpdate, Step, UpdateJudge
from rlcourse.display import readings

# Another class may follow another rule, as SARSA does.
CHECKED_CLASSES = ("QLearningAgent", "PacmanQAgent", inspection.APPROXIMATE)

_TRIAL_STEPS = 6


class UpdateCheck(Tally):
    """Stands in front of an agent's `update` and `getAction`, for its first `limit` updates."""

    def __init__(self, agent: Any, limit: int) -> None:
        super().__init__("update")
        self.latest: SeenUpdate | None = None
        self._looked_ahead = False  # whether a next state's value has played a part yet
        self._agent, self._limit, self._calls = agent, limit, 0
        self._judge = UpdateJudge(agent, inspection.is_approximate(agent))
        self._choices = ChoiceCheck(agent)
        self._steps: deque[Step] = deque(maxlen=_TRIAL_STEPS)
        self._had_trial = False
        self.running = type(agent).__name__ in CHECKED_CLASSES
        if self.running:
            self._own_update, agent.update = agent.update, self._update
            self._own_action, agent.getAction = agent.getAction, self._get_action
        else:
            self.unchecked = f"{type(agent).__name__} may follow a rule of its own."

    def _update(self, *arguments: Any, **named: Any) -> Any:
        self._calls += 1
        if self._calls > self._limit:
            self.running = self.complete = False
            self._agent.update, self._agent.getAction = self._own_update, self._own_action
        if not self.running:
            return self._own_update(*arguments, **named)
        bound = signature(self._own_update).bind(*arguments, **named).args if named else arguments
        step = Step(*bound[:4])
        self._choices.note_state(step.state)
        try:
            judge = self._judge.prepare(step)
        except Unreadable as reason:
            self._give_up(reason)
            return self._own_update(*arguments, **named)
        returned = self._own_update(*arguments, **named)
        try:
            if judged := judge():
                self._count(*judged)
            else:
                self.complete = False
        except Unreadable as reason:
            self._give_up(reason)
        return returned

    def _get_action(self, *arguments: Any, **named: Any) -> Any:
        if len(arguments) != 1 or named or self.wrong or self.fault:
            return self._own_action(*arguments, **named)
        action = self._choices.watch(self._own_action, *arguments)
        self.fault = self._choices.fault_so_far()
        return action

    def _give_up(self, reason: Unreadable) -> None:
        self.running = self.complete = False
        self.unchecked = str(reason)

    def _count(self, seen: SeenUpdate, answer: Answer) -> None:
        self.latest = seen
        if not self._looked_ahead:
            self._looked_ahead = bool(seen.update.alpha * seen.update.future)
        self._steps.append(seen.step)
        was_right = not self.wrong
        self.add(answer)
        if was_right and self.wrong:
            with readings.aside():
                trial = list(self._trial())
            self.weigh(trial)
            self._had_trial = bool(trial)

    def _trial(self) -> Iterator[Answer]:
        """Take a new agent through the latest steps, at rates that tell mistakes apart.

        A demo's own rates do not: the crawler's epsilon is also the default alpha.
        """
        agent = self._agent
        try:
            spare = type(agent)(
                actionFn=agent.getLegalActions, alpha=0.43, gamma=0.71, epsilon=0.19
            )
            if any(spare.getQValue(step.state, step.action) for step in self._steps):
                return  # the two may share a table, which must not change
            spare.setLearningRate(0.37)
            spare.setDiscount(0.83)
            spare.setEpsilon(0.11)
            judge = UpdateJudge(spare, inspection.is_approximate(agent))
            # Made-up rewards give the states values. The true ones may be what shows the mistake.
            made_up = [s._replace(reward=3 + n / 7) for n, s in enumerate([*self._steps] * 2)]
            for step in (*made_up, *self._steps):
                judge_it = judge.prepare(step)
                spare.update(*step)
                if judged := judge_it():
                    _, answer = judged
                    yield answer
        except readings.FAILURES:
            return

    def _likely_cause(self) -> str:
        return super()._likely_cause() if self._had_trial else ""

    def _check_at_the_end(self) -> None:
        if type(self._agent).__name__ not in CHECKED_CLASSES:
            return
        self.fault = self._choices.wrong_answer() or self.fault
        if not self._calls:
            self.unchecked = "Your agent's update was never called."

    def _remarks(self) -> list[str]:
        remarks = [self._choices.summary]
        if not self._looked_ahead:
            remarks.append("No next state had a value yet, so the discount played no part.")
        return remarks
