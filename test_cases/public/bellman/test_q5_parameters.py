"""Question 5: the parameters. Any answer is right whose world has the wanted policy."""

from rlcourse.checks.planning.routes import ROUTES, expect_route


def expect_policy(lab, name):
    expect_route(ROUTES[name], getattr(lab, name)(), f"{name}()")


def test_cross_the_bridge(lab):
    """With one parameter changed, the agent sets out across the bridge."""
    expect_policy(lab, "cross_the_bridge")


def test_near_exit_by_the_cliff(lab):
    """The agent takes the near exit, and walks along the cliff."""
    expect_policy(lab, "near_exit_by_the_cliff")


def test_near_exit_the_safe_way(lab):
    """The agent takes the near exit, and keeps away from the cliff."""
    expect_policy(lab, "near_exit_the_safe_way")


def test_far_exit_by_the_cliff(lab):
    """The agent takes the far exit, and walks along the cliff."""
    expect_policy(lab, "far_exit_by_the_cliff")


def test_far_exit_the_safe_way(lab):
    """The agent takes the far exit, and keeps away from the cliff."""
    expect_policy(lab, "far_exit_the_safe_way")


def test_never_exit(lab):
    """The agent avoids both exits and the cliff."""
    expect_policy(lab, "never_exit")
