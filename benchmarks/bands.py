"""Make the bands that a lab's figures are drawn over, from many runs of its solution."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from autograder.model.assignment import Assignment
from autograder.model.course import Course
from autograder.support.arguments import Parser, positive
from rlcourse.labs.studies import Results, smoothed
from rlcourse.loader import load_student_file

SEED = -1  # no student's run has it


def rounded(numbers: Any) -> list[list[float]]:
    return [[float(f"{number:.4g}") for number in row] for row in numbers]


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("lab", choices=("control", "policy"))
    parser.add_argument("--times", type=positive, default=10, help="runs, per run of a figure")
    options = parser.parse_args()
    assignment = Assignment.load(Course(Path(__file__).resolve().parents[1]), options.lab)
    lab = load_student_file(assignment.solutions / assignment.manifest.files[0])
    studies = import_module(f"rlcourse.labs.{options.lab}.studies")
    lines = []
    for study in studies.STUDIES:
        results, bands = Results(study), {}
        for _ in range(options.times * study.runs):
            results.add_run(lab, SEED)
        for label in results.runs:
            curves = smoothed(results.curves(label))
            means, sds = curves.mean(axis=0), curves.std(axis=0, ddof=1)
            bands[label] = {"runs": len(curves), "means": rounded(means), "sds": rounded(sds)}
        lines.append(f"{json.dumps(study.name)}: {json.dumps(bands)}")
        for method, name, mean, expected, margin in results.scores():
            print(f"{method}, {name}: {mean:.4g}, expected {expected} +- {margin:.2g}")
        print(*results.remarks(), sep="\n", flush=True)
    text = '{"format": 1, "studies": {\n' + ",\n".join(lines) + "\n}}\n"
    studies.BANDS.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
