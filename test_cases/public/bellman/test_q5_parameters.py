"""Question 5: the parameters. Any answer is right whose world has the wanted policy."""

from autograder.errors import UsageError
from autograder.expect import show
from autograder.failures import Failure
from rlcourse.labs.bellman.questions import Setting

SIGNS = {"north": "^", "west": "<", "south": "v", "east": ">"}


def picture(setting, policy):
    grid = setting.world.grid

    def sign(x, y):
        return SIGNS.get(policy.get((x, y)), str(grid[x][y]))

    rows = reversed(range(grid.height))
    return "\n".join("".join(f"{sign(x, y):>5}" for x in range(grid.width)) for y in rows)


def expect_policy(lab, name, cause):
    answer = getattr(lab, name)()
    try:
        setting = Setting(name, answer)
    except UsageError as error:
        raise Failure(f"{error}.", actual=show(answer)) from None
    policy = setting.best_policy()
    if objection := setting.objection(policy):
        raise Failure(
            f"With {show(answer)}, this is the best policy in {setting.question.grid}:\n"
            f"{picture(setting, policy)}\nCounting (x, y) from the bottom left, {objection}.",
            cause=cause,
        )


def test_cross_the_bridge(lab):
    """With one parameter changed, the agent sets out across the bridge."""
    expect_policy(lab, "cross_the_bridge", "The crossing is still not worth its risk.")


def test_near_exit_by_the_cliff(lab):
    """The agent takes the near exit, and walks along the cliff."""
    cause = "It has to be impatient, and not afraid of slipping."
    expect_policy(lab, "near_exit_by_the_cliff", cause)


def test_near_exit_the_safe_way(lab):
    """The agent takes the near exit, and keeps away from the cliff."""
    expect_policy(lab, "near_exit_the_safe_way", "It has to be impatient, but afraid of slipping.")


def test_far_exit_by_the_cliff(lab):
    """The agent takes the far exit, and walks along the cliff."""
    expect_policy(lab, "far_exit_by_the_cliff", "It has to be patient, and not afraid of slipping.")


def test_far_exit_the_safe_way(lab):
    """The agent takes the far exit, and keeps away from the cliff."""
    expect_policy(lab, "far_exit_the_safe_way", "It has to be patient, but afraid of slipping.")


def test_never_exit(lab):
    """The agent avoids both exits and the cliff."""
    expect_policy(lab, "never_exit", "Staying for ever has to be worth more than any exit.")
