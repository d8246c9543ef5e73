"""An invented class of any size, as Canvas would give it, with each case that staff must settle."""

import csv
import io
import random
from pathlib import Path

from matplotlib.figure import Figure

from support.classes import lay_out, zipped

MARKUP = "<img src=x onerror=alert(1)>"
POLICY = "penalty.percent_per_day = 10\n"  # Canvas gives no times, so late work is held

# These have a case of their own. Everyone else is drawn at random.
GITA, COPIES, UNCLEAR, PARTNER, LATE, BROKEN, PAIR, SILENT, PDF, MARKED_UP, ABSENT = range(101, 112)
STRANGER = 99
_NAMES = [
    "Chen, Gita", "Fictional, Dev", "Example, Ada", "Sample, Bo", "Placeholder, Chloé",
    "Madeup, Eli", "Notreal, Fay", "Pretend, Gus", "Sørensen, Hanna", f"{MARKUP}, Ivo",
    "Nobody, Jo",
]  # fmt: skip
_GIVEN = "Amir Bea Cai Dara Emil Farah Goran Hana Imre Jun Kofi Lena Mateo Nia Omar Priya Ravi Zoë"
_SYLLABLES = (
    "Bar Cal Dor Fen Hal Kor Lun Mar Nov Pel Ros Tam Vin Wes",
    "an er il o u",
    "by ez ski ton",
)

WRITE_UP = """\
With epsilon 0.1 my average return was {low:.2f}, and with 0.9 it was {high:.2f}. The second agent \
mostly acts at random, so it earns less while it learns. But it visits every cell often, and its \
values are closer to those of value iteration.

The bridge is not possible. A random walk has to go east five times in a row, so in 50 episodes \
it usually never sees the reward of 10.

The weight for eating food is positive, and that for a ghost one step away is very negative. \
Pacman still dies when two ghosts trap him in a corridor, because the features look only one \
step ahead.
"""


def make_class(folder: Path, size: int, manifest, right: dict, wrong: list[dict]) -> list[str]:
    """Write a download, a gradebook and a policy, and return `batch`'s arguments for them.

    `right` and each of `wrong` are a submission's code, by file name.
    """
    rng, [write_up], main = random.Random(0), manifest.write_ups, manifest.files[0]
    stem = Path(write_up).stem
    broken = right | {main: right[main] + f"\nif {MARKUP!r}\n"}
    names = dict(enumerate(_NAMES + _invented_names(size - len(_NAMES), rng), GITA))
    uploads, late = {}, {LATE}
    for number, name in names.items():
        essay = WRITE_UP.format(low=rng.uniform(0.3, 0.5), high=rng.uniform(0, 0.1))
        uploads[number] = right | {write_up: f"{name} ({number})\n\n{essay}"}
        if number > ABSENT:
            uploads[number] |= rng.choices([right, rng.choice(wrong), broken], [50, 48, 2])[0]
            late |= {number} if rng.random() < 0.02 else set()
    uploads[GITA] = wrong[0] | {f"{stem}.md": f"# Report by Gita Chen\n\n**Bold**, and {MARKUP}"}
    uploads[GITA][f"{stem}.md"] += "\n\n[link](javascript:alert(1)) ![picture](x.png)"
    uploads[COPIES][main.replace(".py", "-1.py")] = wrong[0][main]
    uploads[UNCLEAR]["partner.txt"] = "Bo Sample, or was it Jo Nobody?"
    uploads[BROKEN] |= broken
    uploads[PAIR]["partner.txt"] = "Gus Pretend"
    uploads[PDF] = right | {f"{stem}.pdf": _pdf(WRITE_UP.format(low=0.4, high=0.1))}
    uploads[MARKED_UP] |= {write_up: MARKUP, "partner.txt": MARKUP}
    uploads[STRANGER] = wrong[0] | {write_up: "From my other account."}
    for number in (PARTNER, SILENT, ABSENT):
        del uploads[number]

    files = {}
    for number, upload in uploads.items():
        slug = "".join(filter(str.isalpha, names.get(number, "nobodyj").lower()))
        for name, content in upload.items():
            mark = "LATE_" if number in late else ""
            files[f"{slug}_{mark}{number}_{900_000 + len(files)}_{name}"] = content
    given = {"in.zip": zipped(files), "export.csv": _export(names, manifest), "policy.toml": POLICY}
    download, export, policy = (str(lay_out(folder, given) / name) for name in given)
    return [download, "--gradebook", export, "--policy", policy]


def _invented_names(count, rng):
    names = set()
    while len(names) < count:
        family = "".join(rng.choice(part.split()) for part in _SYLLABLES)
        names.add(f"{family}, {rng.choice(_GIVEN.split())}")
    return sorted(names)


def _export(names, manifest):
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["Student", "ID", "SIS Login ID", "Section", f"{manifest.title} (51)"])
    table.writerow(["Points Possible", "", "", "", manifest.points])
    for number, name in names.items():
        login = f"{name.rpartition(' ')[2][0]}{''.join(filter(str.isalpha, name))[:4]}{number % 97}"
        table.writerow([name, number, f"{login.lower()}x{number // 97}", f"00{1 + number % 4}", ""])
    return text.getvalue()


def _pdf(text):
    page, content = Figure(figsize=(8.3, 11.7)), io.BytesIO()
    page.text(0.1, 0.9, text.replace(". ", ".\n"), va="top")
    page.savefig(content, format="pdf")
    return content.getvalue()
