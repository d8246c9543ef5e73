"""A time limit on a function call."""

import signal
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn


class TimeoutFunctionException(Exception):
    """A call took longer than it was allowed."""


class TimeoutFunction:
    """Wraps `function` so that a call of more than `timeout` seconds raises.

    Where there are no alarms, as on Windows, the call runs to its end and raises then.
    """

    def __init__(self, function: Callable[..., Any], timeout: float) -> None:
        self.function = function
        self.timeout = timeout

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
            return self._call_with_alarm(*args, **keywords)
        started = time.monotonic()
        result = self.function(*args, **keywords)
        if time.monotonic() - started > self.timeout:
            self._give_up()
        return result

    def _call_with_alarm(self, *args: Any, **keywords: Any) -> Any:
        outer_handler = signal.signal(signal.SIGALRM, self._give_up)
        outer_alarm = signal.setitimer(signal.ITIMER_REAL, self.timeout)
        try:
            return self.function(*args, **keywords)
        finally:
            signal.setitimer(signal.ITIMER_REAL, *outer_alarm)
            signal.signal(signal.SIGALRM, outer_handler)

    def _give_up(self, *_: object) -> NoReturn:
        raise TimeoutFunctionException(f"no answer within {self.timeout:g} seconds")
