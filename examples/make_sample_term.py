"""Rebuild the downloads in sample-term/ from the solutions. Everyone is invented."""

from make_sample_class import AGENTS, ANALYSIS, HERE, unmarked, variant, zipped

NAMES = {
    "aexample": "Ada Example",
    "bsample": "Bo Sample",
    "cplaceholder": "Chloé Placeholder",
    "gpretend": "Gus Pretend",
}


def attempt(title: str, login: str, time: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """Return one attempt's entries, as Blackboard names them."""
    start = f"{title}_{login}_attempt_2026-{time}-00"
    receipt = {f"{start}.txt": f"Name: {NAMES[login]} ({login})\nAssignment: {title}\n".encode()}
    return receipt | {f"{start}_{name}": content for name, content in files.items()}


def maze() -> dict[str, bytes]:
    files = {"mazeLab.py": unmarked(HERE.parent / "solutions" / "mazeLab.py")}
    return (
        attempt("Maze", "aexample", "09-20-14-02", files)
        | attempt("Maze", "bsample", "09-23-10-15", files)
        | attempt("Maze", "cplaceholder", "09-21-23-58", files)
        | attempt("Maze", "gpretend", "09-22-00-40", files)
    )


def qlearning() -> dict[str, bytes]:
    agents, analysis = variant("compute methods, a Counter and unused imports")
    right = {AGENTS: agents, ANALYSIS: analysis}
    wrong = right | {AGENTS: variant("ties go to the first action")[0]}
    return (
        attempt("Q-learning", "aexample", "10-04-09-30", wrong)
        | attempt("Q-learning", "aexample", "10-05-22-41", {AGENTS: agents})
        | attempt("Q-learning", "bsample", "10-07-18-20", wrong)
        | attempt("Q-learning", "cplaceholder", "10-07-11-05", right)
    )


if __name__ == "__main__":
    (HERE / "sample-term" / "maze.zip").write_bytes(zipped(maze()))
    (HERE / "sample-term" / "qlearning.zip").write_bytes(zipped(qlearning()))
