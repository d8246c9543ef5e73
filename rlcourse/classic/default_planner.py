"""What `import valueIterationAgents` gives to a student who has no such file.

Classic files often import it and never use it. That must work even where our agent is withheld.
"""

from typing import Any

try:
    from rlcourse.classic.valueIterationAgents import *  # noqa: F403
except ImportError:

    class ValueIterationAgent:  # type: ignore[no-redef]
        def __init__(self, *args: Any, **keywords: Any) -> None:
            raise NotImplementedError("ValueIterationAgent, in valueIterationAgents.py")
