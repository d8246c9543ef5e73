"""The lines that the Pacman command prints. Course scripts read them, so they stay as they are."""

from collections.abc import Sequence

from rlcourse.cli.pacman_games import Outcome

STATUS_EVERY = 100


class TrainingLog:
    """Prints how an agent's first `episodes` games are going."""

    def __init__(self, episodes: int) -> None:
        self._episodes = episodes
        self._played = 0
        self._total = 0.0
        self._recent = 0.0
        if episodes:
            print(f"Beginning {episodes} episodes of Training")

    def add(self, outcome: Outcome) -> None:
        if self._played >= self._episodes:
            return
        self._played += 1
        self._total += outcome.state.getScore()
        self._recent += outcome.state.getScore()
        if self._played % STATUS_EVERY == 0:
            print(
                "Reinforcement Learning Status:\n"
                f"\tCompleted {self._played} out of {self._episodes} training episodes\n"
                f"\tAverage Rewards over all training: {self._total / self._played:.2f}\n"
                f"\tAverage Rewards for last {STATUS_EVERY} episodes:"
                f" {self._recent / STATUS_EVERY:.2f}"
            )
            self._recent = 0.0
        if self._played == self._episodes:
            print("Training Done (turning off epsilon and alpha)")


def verdict(outcome: Outcome) -> str:
    if outcome.crashed:
        return "Pacman crashed!"
    if outcome.state.isWin():
        return "Pacman emerges victorious!"
    return "Pacman died!" if outcome.state.isLose() else "Pacman ran out of moves!"


def print_result(outcome: Outcome) -> None:
    print(f"{verdict(outcome)} Score: {outcome.state.getScore():.0f}")


def print_summary(outcomes: Sequence[Outcome]) -> None:
    if not outcomes:
        return
    scores = [outcome.state.getScore() for outcome in outcomes]
    wins = [outcome.state.isWin() and not outcome.crashed for outcome in outcomes]
    print("Average Score:", sum(scores) / len(scores))
    print("Scores:       ", ", ".join(map(str, scores)))
    print(f"Win Rate:      {sum(wins)}/{len(wins)} ({sum(wins) / len(wins):.2f})")
    print("Record:       ", ", ".join("Win" if win else "Loss" for win in wins))
