"""The agent's share of a Pacman run: the same calls into it, with no engine behind them."""

import time
from pathlib import Path
from typing import Any

from autograder.model.course import Course
from rlcourse.classic.featureExtractors import IdentityExtractor
from rlcourse.demos.pacman.agents import AgentFinder
from rlcourse.demos.pacman.command import parse, set_up
from rlcourse.demos.pacman.games import Match
from rlcourse.demos.student_code import StudentCode
from rlcourse.worlds.pacman import GameState

COURSE = Course(Path(__file__).resolve().parents[1])


class StoredState:
    """A state with every answer worked out beforehand. It hashes and compares by identity."""

    def __init__(self, state: GameState, extractor: Any) -> None:
        self.actions = state.getLegalActions()
        self.score = state.getScore()
        if extractor:
            self.features = {move: extractor.getFeatures(state, move) for move in self.actions}

    def getLegalActions(self) -> list[str]:
        return self.actions

    def getScore(self) -> float:
        return self.score


class StoredFeatures:
    def getFeatures(self, state: StoredState, action: str) -> Any:
        return state.features[action]


class Replay:
    """Plays what a seeded command line asks for, and notes every call into its agent."""

    def __init__(self, argv: list[str]) -> None:
        self._argv = argv
        self._calls: list[tuple[str, StoredState]] = []
        self.actions: list[str] = []
        self._stored: dict[GameState, StoredState] = {}
        match = match_for(argv)
        self._agent, match.pacman = match.pacman, self
        extractor = getattr(self._agent, "featExtractor", None)
        self._extractor = None if isinstance(extractor, IdentityExtractor) else extractor
        for _ in range(parse(argv).numGames):
            match.play()

    def __getattr__(self, hook: str) -> Any:
        def note(state: GameState) -> Any:
            if state not in self._stored:
                self._stored[state] = StoredState(state, self._extractor)
            self._calls.append((hook, self._stored[state]))
            answer = getattr(self._agent, hook)(state)
            if hook == "getAction":
                self.actions.append(answer)
            return answer

        return note

    def seconds(self) -> float:
        """Return the CPU time that a new agent takes to answer the same calls."""
        agent = match_for(self._argv).pacman
        if self._extractor:
            agent.featExtractor = StoredFeatures()
        calls = [(getattr(agent, hook), state) for hook, state in self._calls]
        started = time.process_time()
        answers = [method(state) for method, state in calls]
        seconds = time.process_time() - started
        if [answer for answer in answers if isinstance(answer, str)] != self.actions:
            raise RuntimeError("the agent chose other moves in the replay")
        return seconds


def match_for(argv: list[str]) -> Match:
    """Set up what the Pacman command would, with the reference agents."""
    agents = AgentFinder(StudentCode(COURSE, COURSE.solutions))
    return set_up(parse(argv), agents)
