"""The adapter for agents with the classic API, such as QLearningAgent."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.expect import expect_close, is_close
from autograder.failures import Cause, Failure, NotWritten, WorkerLost, situation
from autograder.judge.proxy import Call, Remote, Student
from rlcourse.checks.learner import (
    DEFAULTS,
    Adapter,
    Learner,
    Legal,
    Row,
    Settings,
    Step,
    Table,
    q_name,
)
from rlcourse.checks.updates import check_example, random_settings, random_steps
from rlcourse.diagnosis.td import Q_LEARNING, Target, Update
from rlcourse.harness import ELSEWHERE, REST

METHODS = ("getValue", "getPolicy")
_SETTERS = {"alpha": "setLearningRate", "gamma": "setDiscount", "epsilon": "setEpsilon"}
_ATTRIBUTES = {"alpha": "alpha", "gamma": "discount", "epsilon": "epsilon"}


@dataclass(frozen=True)
class ClassicAgents(Adapter):
    """Makes agents of the class `name`, each from a fresh run of the student's `file`.

    The later fields work around a mistake that has already cost points, so that it costs no more.
    To *supply* a method is to replace it by the right answers, which the judge works out from the
    agent's own Q-values.
    """

    student: Student
    file: str
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)  # for the constructor
    module: Remote | None = None  # one run of the file, for all agents
    update_works: bool = True  # otherwise getQValue is supplied, to give an agent Q-values
    must_learn: bool = False  # never supply getQValue, even where `update` fails
    broken: tuple[str, ...] = ()  # which of METHODS to supply everywhere
    supply_to_update: bool = False  # supply both METHODS while an update is judged
    pad_terminals: bool = False  # give terminal states one action, whose Q-value stays 0
    lift_values: bool = False  # raise all Q-values alike while the agent chooses
    skip_negative: bool = False  # judge no update that looks ahead to negative values
    share_equal_values: bool = False  # getQValue returns one object for equal values
    blind: bool = False  # every value is 0, and every action is drawn at random

    states = ("A", "B", "C")
    actions = ("up", "down", "left", "right", "jump", "swim")
    terminal = "end"
    random_ties = True

    @property
    def harness(self) -> Any:
        return self.student.library("rlcourse.harness")

    def build(self, actions: Any, arguments: dict[str, Any], features: Any = None) -> Any:
        """Make an agent. `actions` is a table or a function of the worker's, or None for Pacman."""
        module = self.module or self.student.fresh_run(self.file)
        arguments = self.arguments | arguments
        workarounds = (self.pad_terminals, self.lift_values, self.share_equal_values, self.blind)
        return self.harness.build(module, self.name, actions, arguments, features, *workarounds)

    def make(self, legal: Legal, settings: Settings) -> Any:
        return self.build(legal, settings._asdict())

    def read(self, state: Hashable, action: Hashable) -> Call:
        return Call("getQValue", (state, action))

    def update(self, step: Step) -> list[Call]:
        return [Call("update", (step.state, step.action, step.next_state, step.reward), keep=False)]

    def act(self, state: Hashable, epsilon: float) -> Call:
        return Call("getAction", (state,))

    def value(self, state: Hashable) -> Call:
        return Call("getValue", (state,))

    def best(self, state: Hashable) -> Call:
        return Call("getPolicy", (state,))

    def world(self, *sizes: int) -> Legal:
        """Each state has other actions than the one before it, and there is a terminal state."""
        starts = enumerate(zip(self.states, sizes, strict=False))
        return {s: list(self.actions[i : i + size]) for i, (s, size) in starts} | {
            self.terminal: []
        }

    def new(self, legal: Legal, settings: Settings = DEFAULTS) -> Learner:
        learner = super().new(legal, settings)
        self.supply(learner, self.broken, {})
        return learner

    def teach(self, learner: Learner, table: Table) -> None:
        """With alpha = 1, one update sets a Q-value. Where that fails, supply getQValue."""
        try:
            own = self._teach_by_updates(learner, table) if self.update_works else None
        except Failure as failure:
            if self.must_learn or isinstance(failure, WorkerLost):
                raise
            own = None
        if own is None:
            self.harness.supply_q_values(learner.agent, table)
        self.supply(learner, self.broken, own or table)

    def batches(self, learner: Learner, steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
        if not self.supply_to_update:
            yield steps
            return
        for step in steps:
            self.supply(learner, METHODS, learner.table())
            yield [step]

    def can_judge(self, update: Update) -> bool:
        ahead = update.ahead.values()
        return not (self.skip_negative and any(ahead) and max(ahead) <= 0)

    def can_learn(self, row: Row) -> bool:
        """Tell whether `knowing` can give an agent these Q-values by its own `update`."""
        strict = replace(self, must_learn=True)
        return self.update_works and succeeds(lambda: strict.knowing({"A": row}))

    def can_be_given_values(self, method: str) -> bool:
        """Tell whether the method sees the Q-values that `knowing` gives an agent."""
        if self.update_works:
            return True
        others = tuple(other for other in METHODS if other != method)
        agent = replace(self, broken=others).knowing({"A": {"up": 1.0, "down": 2.0}}).agent
        getattr(agent, method)("A")
        return agent.supplied_q_was_read is True

    def or_else(self, check: Callable[["ClassicAgents"], None], **workaround: Any) -> None:
        """Run a check. If it fails, run it with a workaround for another check's mistake."""
        try:
            check(self)
        except WorkerLost:
            raise
        except Failure as failure:
            try:
                check(replace(self, **workaround))
            except Failure as second:
                # An exception may come from the workaround itself.
                clearer = second.status != "error" or isinstance(second, NotWritten)
                raise (second if clearer else failure) from None

    def _teach_by_updates(self, learner: Learner, table: Table) -> Table:
        entries = [(state, action, q) for state, row in table.items() for action, q in row.items()]
        steps = [Step(state, action, q, ELSEWHERE) for state, action, q in entries]
        updates = [call for step in steps for call in self.update(step)]
        reads = [self.read(state, action) for state, action, _ in entries]
        # Another check charges for an update that changes epsilon.
        restore = Call("__setattr__", ("epsilon", learner.settings.epsilon))
        own: Table = {state: {} for state in table}
        with situation("With alpha = 1, the grader called update once for each Q-value."):
            replies = learner.ask(*updates, restore, *reads)
            values = replies[len(replies) - len(reads) :]
            for (state, action, q), value in zip(entries, values, strict=True):
                if not is_close(value, q):
                    expect_close(value, q, q_name(state, action))
                own[state][action] = value
        return own

    def supply(self, learner: Learner, methods: Sequence[str], table: Table) -> None:
        """Replace some of METHODS by the answers that follow from these Q-values."""
        if not methods:
            return
        answers: dict[str, dict[Hashable, Any]] = {"getValue": {}, "getPolicy": {}}
        for state, actions in {**learner.legal, ELSEWHERE: [REST]}.items():
            row = {action: table.get(state, {}).get(action, 0.0) for action in actions}
            nothing = REST if self.pad_terminals else None
            best = max(row, key=row.__getitem__, default=nothing)
            answers["getPolicy"][state], answers["getValue"][state] = best, row.get(best, 0.0)
        self.harness.supply(learner.agent, {method: answers[method] for method in methods})


def succeeds(attempt: Callable[[], object]) -> bool:
    """Try something that another check charges for, and tell whether it worked."""
    try:
        attempt()
    except WorkerLost:
        raise
    except Failure:
        return False
    return True


def change(learner: Learner, name: str, value: float, *, by_setter: bool) -> None:
    """Change alpha, gamma or epsilon while the agent runs, in one of the ways that worlds do."""
    learner.settings = learner.settings._replace(**{name: value})
    if by_setter:
        learner.ask(Call(_SETTERS[name], (value,)))
    else:
        learner.ask(
            *(Call("__setattr__", (key, value)) for key in sorted({name, _ATTRIBUTES[name]}))
        )


def expect_unchanged(
    agent: Any, settings: Settings, names: Sequence[str] = Settings._fields
) -> None:
    """Fail if the agent has altered one of these settings by itself."""
    cause = Cause(
        "changes-settings",
        "The agent changes its own settings, as with a decay. Leave that to the world.",
    )
    for name in names:
        attribute, value = _ATTRIBUTES[name], getattr(settings, name)
        with situation(f"The grader had set {name} to {value:g}.", cause):
            expect_close(getattr(agent, attribute), value, f"self.{attribute}")


def check_current_settings(
    agents: ClassicAgents, rng: random.Random, target: Target = Q_LEARNING
) -> None:
    """Check that updates use the alpha and discount of the moment, and change no setting."""
    learner = check_example(agents, target)
    for by_setter in (True, False):
        for name in ("alpha", "gamma"):
            old = getattr(learner.settings, name)
            new = next(value for value in random_settings(rng) if value != old)
            change(learner, name, new, by_setter=by_setter)
            with situation(f"While the agent ran, its {name} was changed."):
                steps = [Step("A", "up", rng.randint(11, 99), "B") for _ in range(2)]
                learner.expect_updates(steps + random_steps(agents, rng, learner.legal, 4), target)
    with situation("The agent made a series of updates."):
        expect_unchanged(learner.agent, learner.settings)
