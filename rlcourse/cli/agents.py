"""Getting at a student's agent in a demo, with a plain message where it falls short."""

from collections.abc import Sequence
from typing import Any

from rlcourse.cli.student_code import StudentCode
from rlcourse.errors import InputError


def load_class(code: StudentCode, filename: str, name: str) -> Any:
    module = code.load(filename)
    if not hasattr(module, name):
        raise InputError(f"{filename} has no class {name}")
    return getattr(module, name)


def ask(agent: Any, method: str, state: Any, legal: Sequence[str]) -> str:
    """Return the action that `getAction` or `getPolicy` chooses, if it is legal."""
    action = getattr(agent, method)(state)
    if not isinstance(action, str) or action not in legal:
        raise InputError(
            f"your {method}({state}) returned {action!r}; the legal actions are {', '.join(legal)}"
        )
    return str(action)
