"""Time Pacman training and grading, against the agent alone and against peers.

Runs on Linux and macOS. For the edq-pacai row, first `pip install edq-pacai`.
"""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pacman_replay import COURSE, Replay

TRAINING = {
    "-p PacmanQAgent -x 2000 -n 2010": "smallGrid",
    "-p ApproximateQAgent -x 2000 -n 2010": "smallGrid",
    "-p ApproximateQAgent -a extractor=SimpleExtractor -x 50 -n 60": "mediumClassic",
}
PACMAN = [str(COURSE.root / "pacman.py"), "-q", "--seed", "1"]
REFERENCE = ["--code", str(COURSE.solutions)]
PEERS = Path(__file__).resolve().parent / "pacman_peers"

# Runs a script, then prints how much memory its process holds.
WITH_MEMORY = """
import runpy, sys
del sys.argv[0]
try:
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    import psutil
    print("bytes", psutil.Process().memory_info().rss)
"""


class Run(NamedTuple):
    cpu: float
    wall: float
    output: str

    def figure(self, name: str) -> int:
        return int(re.findall(rf"^{name} (\d+)$", self.output, re.MULTILINE)[-1])


def run(*argv: object, cwd: Path = COURSE.root) -> Run:
    """Time a whole Python process, which must succeed."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, *map(str, argv)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(cpu, wall, done.stdout)


def medians(repeats: int, *measures: Callable[[], float]) -> list[float]:
    """Take the measures in turn, so that a noisy spell falls on all of them alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(column) for column in zip(*rounds, strict=True)]


def cpu(*argv: object, cwd: Path = COURSE.root) -> float:
    return run(*argv, cwd=cwd).cpu


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def against(ours: float, peer: list[float]) -> list[str]:
    return [cell for theirs in peer for cell in (f"{theirs:.1f} s", f"{theirs / ours:.1f}")]


def training_table(layouts: Path, peer: Path | None, repeats: int) -> None:
    peer_columns = ["Peer", "Times faster"] if peer else []
    heading("Command", "Moves", "CPU time", "Agent alone", "Ratio", *peer_columns)
    for flags, maze in TRAINING.items():
        argv = [*PACMAN[1:], *flags.split(), "-l", str(layouts / f"{maze}.lay")]
        replay = Replay(argv)
        measures = [partial(cpu, PACMAN[0], *argv, *REFERENCE), replay.seconds]
        if peer:
            shutil.copy(layouts / f"{maze}.lay", peer / "layouts")
            classic = ["pacman.py", *flags.split(), "-l", maze, "-q", "-f"]
            measures.append(partial(cpu, *classic, cwd=peer))
        whole, agent, *theirs = medians(repeats, *measures)
        times = f"{whole:.2f} s", f"{agent:.2f} s", f"{whole / agent:.1f}"
        row(f"`{flags} -l {maze}`", f"{len(replay.actions):,}", *times, *against(whole, theirs))

    measures = [lambda: run("grader.py", *REFERENCE).wall]
    if peer and (peer / "autograder.py").is_file():
        measures.append(lambda: run("autograder.py", "--no-graphics", cwd=peer).wall)
    whole, *theirs = medians(repeats, *measures)
    row("`grader.py --code solutions`", "", f"{whole:.2f} s wall", "", "", *against(whole, theirs))


def engine_table(layouts: Path, scratch: Path, repeats: int) -> None:
    """Compare the engines on what both do unaided: Pacman and the ghosts move at random."""

    def cost_of_a_move(command: list[object], games: int) -> float:
        # The difference between two lengths leaves out the time to start.
        short, long = run(*command, 1, cwd=PEERS), run(*command, games, cwd=PEERS)
        return 1e6 * (long.cpu - short.cpu) / (long.figure("moves") - short.figure("moves"))

    if not find_spec("pacai"):
        print("\nTo compare with edq-pacai: pip install edq-pacai")
        return
    heading("Random play, per round of moves", "rlcourse", "edq-pacai", "Times faster")
    for maze in ("smallGrid", "mediumClassic"):
        path, board = layouts / f"{maze}.lay", scratch / f"{maze}.board"
        first, *rest = path.read_text().replace("P", "0").split("G")
        text = first + "".join(f"{ghost}{part}" for ghost, part in enumerate(rest, 1))
        board.write_text('{"class": "pacai.pacman.board.Board"}\n---\n' + text)
        our_command: list[object] = [*PACMAN, "-p", "WanderingAgent", "-l", path, "-n"]
        their_command: list[object] = ["-m", "pacai.pacman", "--ui", "null", "--quiet"]
        their_command += ["--seed", 1, "--board", board]
        their_command += ["--pacman", "pacai_wanderer.WanderingAgent", "--num-games"]
        ours, theirs = medians(
            repeats,
            partial(cost_of_a_move, our_command, 2000),
            partial(cost_of_a_move, their_command, 300),
        )
        row(maze, f"{ours:.1f} µs", f"{theirs:.0f} µs", f"{theirs / ours:.0f}")


def scale_table(layouts: Path, scratch: Path) -> None:
    """Use an agent whose weights do not grow, so that any growth is the engine's."""
    inside = ["%" + "." * 98 + "%"] * 96
    huge = ["%" * 100, "%P" + "." * 97 + "%", *inside, "%" + "." * 94 + "GGGG%", "%" * 100]
    (scratch / "huge.lay").write_text("\n".join(huge))
    learner = [*PACMAN, *REFERENCE, "-p", "ApproximateQAgent", "-a", "extractor=SimpleExtractor"]
    medium = layouts / "mediumClassic.lay"
    heading("SimpleExtractor", "CPU time", "Memory at the end")
    for name, flags in {
        **{
            f"{n:,} games on mediumClassic": ["-l", medium, "-x", n, "-n", n]
            for n in (50, 500, 1000)
        },
        "The first 10 moves on a 100x100 maze": ["-l", scratch / "huge.lay", "-m", 10],
    }.items():
        done = run("-c", WITH_MEMORY, *learner, *flags)
        row(name, f"{done.cpu:.2f} s", f"{done.figure('bytes') / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="DIR", help="a copy of the classic project")
    parser.add_argument("--layouts", type=Path, metavar="DIR", help="other mazes of these names")
    parser.add_argument("--repeats", type=int, default=3, help="runs per median (default: 3)")
    options = parser.parse_args()
    if options.peer and not (options.peer / "pacman.py").is_file():
        parser.error(f"there is no pacman.py in {options.peer}")
    layouts = (options.layouts or COURSE.root / "layouts").resolve()

    with tempfile.TemporaryDirectory() as folder:
        scratch, peer = Path(folder), None
        if options.peer:  # it runs our agent on our mazes, so work on a copy
            hidden = shutil.ignore_patterns(".*")
            peer = shutil.copytree(options.peer, scratch / "peer", ignore=hidden)
            shutil.copy(COURSE.solutions / "qlearningAgents.py", peer)
            (peer / "layouts").mkdir(exist_ok=True)
        training_table(layouts, peer, options.repeats)
        engine_table(layouts, scratch, options.repeats)
        scale_table(layouts, scratch)


if __name__ == "__main__":
    main()
