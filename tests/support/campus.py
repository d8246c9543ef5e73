"""What the campus tests share."""

from functools import cache

from rlcourse.labs.campus.run import Setting
from rlcourse.labs.campus.trainers import StudentLab
from rlcourse.loader import load_student_file
from rlcourse.worlds.campus import load_campus
from support.commands import ROOT

SOLUTION = ROOT / "solutions" / "campusLab.py"

LANE = """\
length = 6
max_steps = 30
places = [{ name = "home", x = 0, y = 0 }, { name = "shop", x = 5, y = 2 }]
lights = [
    { x = 1, y = 1, period = 4, green = 1 },
    { x = 4, y = 1, period = 3, opens = 1, green = 1 },
    { x = 3, y = 2, chance = 0.5 },
]
"""


@cache
def university():
    return load_campus(str(ROOT / "layouts" / "university.campus"))


def setting(**how):
    return Setting(university(), StudentLab(load_student_file(SOLUTION)), **how)
