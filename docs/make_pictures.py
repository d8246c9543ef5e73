"""Make the pictures that the README and the docs show, in docs/pictures/."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PICTURES = ROOT / "docs" / "pictures"

# Each file is what its command writes with --save.
DEMOS = {
    "pacman.gif": "pacman.py -p ApproximateQAgent -a extractor=SimpleExtractor"
    " -x 50 -n 51 -l smallClassic --seed 3",
    "gridworld.png": "gridworld.py -a q -k 100 --seed 1",
}


def save_demo(name: str, command: str) -> None:
    flags = ["--code", "solutions", "-q", "--save", str(PICTURES / name)]
    subprocess.run(
        [sys.executable, *command.split(), *flags], cwd=ROOT, stdout=subprocess.DEVNULL, check=True
    )


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    for name, command in DEMOS.items():
        save_demo(name, command)


if __name__ == "__main__":
    main()
