import pytest
from support.commands import ROOT

from rlcourse.loader import load_student_file
from rlcourse.solvers.crowd import projected_step


@pytest.fixture(scope="session", params=["library", "solution"])
def step(request):
    """Both projected steps: the library's, and the one that students are asked for."""
    if request.param == "library":
        return projected_step
    return load_student_file(ROOT / "solutions" / "crowdLab.py").projected_step
