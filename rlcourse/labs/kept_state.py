"""Noticing that a student's files remember something from one run to the next, such as a count."""

from types import ModuleType

from rlcourse.demos.student_code import StudentCode


class StateWatch:
    """Watches the variables of the student's modules, and of their own classes and functions."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}  # how each module was when it was first seen
        self._has_changed = False

    def has_changed(self, code: StudentCode) -> bool:
        """Look again, and tell whether any look has differed from the first."""
        for module in code.modules():
            now = repr(_variables(module, module.__name__, depth=2))
            self._has_changed |= self._first.setdefault(module.__name__, now) != now
        return self._has_changed


def _variables(holder: object, module: str, depth: int) -> dict[str, object]:
    found: dict[str, object] = {"defaults": getattr(holder, "__defaults__", None)}
    for name, value in vars(holder).items():
        if name.startswith("__") or isinstance(value, ModuleType):
            continue
        is_own = getattr(value, "__module__", None) == module and hasattr(value, "__dict__")
        found[name] = _variables(value, module, depth - 1) if is_own and depth else value
    return found
