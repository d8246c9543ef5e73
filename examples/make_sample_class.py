"""Rebuild sample-class/submissions.zip from the solution and its variants. Everyone is invented."""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from autograder.authoring.variants import read_variants
from autograder.model.assignment import Assignment
from autograder.model.course import Course

HERE = Path(__file__).resolve().parent
ASSIGNMENT = Assignment.load(Course(HERE.parent), "qlearning")
AGENTS, ANALYSIS = ASSIGNMENT.manifest.files

ADAS_WRITE_UP = b"""\
# Q-learning: what we observed

Ada Example and Fay Notreal

## Exploring

| epsilon | average return | cells with the right arrow |
|---|---|---|
| 0.1 | 0.47 | 5 of 9 |
| 0.9 | 0.04 | 9 of 9 |

With epsilon 0.9 the agent mostly acts at random, so it **earns less while it learns**. But it
visits every cell often, and its values end up closer to those of value iteration.

## The bridge

It is not possible. The agent has to go east five times in a row by chance, and in 50 episodes it
usually never sees the reward of 10.

## The weights

Eating food has a large positive weight, and a ghost one step away has a large negative one.
"""
BOS_WRITE_UP = b"More exploring gave a lower return. The bridge is too long to cross by luck.\r\n"


def variant(name: str) -> tuple[bytes, bytes]:
    variants = read_variants(ASSIGNMENT)
    [chosen] = [each for each in (*variants.wrong, *variants.correct) if each.name == name]
    with TemporaryDirectory() as folder:
        chosen.write(ASSIGNMENT, Path(folder))
        return unmarked(Path(folder, AGENTS)), unmarked(Path(folder, ANALYSIS))


def unmarked(path: Path) -> bytes:
    return re.sub(rb" *# (BEGIN|END) SOLUTION.*\n", b"", path.read_bytes())


def zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            info = ZipInfo(name)
            info.external_attr = 0o644 << 16
            archive.writestr(info, content, ZIP_DEFLATED)
    return packed.getvalue()


def download() -> dict[str, bytes]:
    ada = variant("compute methods, a Counter and unused imports")
    bo = variant("ties go to the first action")
    chloe = variant("the difference is recomputed as the weights change")
    dev = variant("the discount is left out")
    eli = variant("analysis.py is Python 2")
    project = {
        f"project/student/{AGENTS}": chloe[0],
        f"project/student/{ANALYSIS}": chloe[1],
        "__MACOSX/project/student/._analysis.py": b"",
    }
    return {
        f"exampleada_101_9001_{AGENTS}": ada[0],
        f"exampleada_101_9002_{ANALYSIS}": ada[1],
        "exampleada_101_9003_partner.txt": b"I worked with Fay Notreal.\n",
        "exampleada_101_9013_qlearningAgents.md": ADAS_WRITE_UP,
        "samplebo_LATE_102_9014_qlearningAgents.txt": BOS_WRITE_UP,
        "samplebo_LATE_102_9004_qlearningAgents-2.py": bo[0].replace(b"\n", b"\r\n"),
        "samplebo_LATE_102_9005_analysis-1.py": bo[1],
        "placeholderchloé_103_9006_project.zip": zipped(project),
        "fictionaldev_104_9007_QLearningAgents (1).py": dev[0],
        f"fictionaldev_104_9008_{ANALYSIS}": dev[1],
        "fictionaldev_104_9009_partner.txt": b"none\n",
        f"madeupeli_105_9010_{AGENTS}": eli[0],
        f"madeupeli_105_9011_{ANALYSIS}": eli[1],
        "madeupeli_105_9012_partner.txt": b"Bo Sample\n",
    }


if __name__ == "__main__":
    (HERE / "sample-class" / "submissions.zip").write_bytes(zipped(download()))
