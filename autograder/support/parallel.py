"""Running many tasks on this machine's cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

from autograder.support.arguments import Parser, positive
from autograder.support.errors import UsageError
from autograder.support.extras import import_extra

Task = TypeVar("Task")
Answer = TypeVar("Answer")

MIN_CLUSTER_BACKLOG = 64  # enough waiting work for an adaptive cluster to grow


class _Runner(NamedTuple):
    submit: Callable[..., Any]  # returns a future
    backlog: Callable[[], int]  # how many tasks to have under way


def add_jobs(parser: Parser) -> None:
    from loky import cpu_count  # it knows of taskset and of a container's quota

    parser.add_argument(
        "--jobs",
        type=positive,
        default=cpu_count(),
        metavar="N",
        help="how many to run at once (default: one for each core that we may use: %(default)s)",
    )


def add_scheduler(parser: Parser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on the Dask cluster whose scheduler is there, as tcp://HOST:8786 or tls://...",
    )


def run_tasks(
    function: Callable[[Task], Answer],
    tasks: Iterable[Task],
    *,
    jobs: int,
    scheduler: str | None = None,
    threads: bool = False,
    on_error: Callable[[Exception], Answer] | None = None,
) -> Iterator[tuple[Task, Answer]]:
    """Yield each task with `function(task)`, in the order in which they end.

    Tasks are drawn only as there is room for them. They, the answers and the function must pickle,
    unless `threads` is set, which suits a function that only waits for a process. An exception,
    or the loss of a task with its workers, is raised here, or else passed to `on_error`, whose
    value stands as the answer.
    """
    waiting = iter(tasks)
    running: dict[Any, Task] = {}
    ended: SimpleQueue[Any] = SimpleQueue()
    with _cluster(scheduler) if scheduler else _this_machine(jobs, threads) as runner:
        while True:
            for task in islice(waiting, max(0, runner.backlog() - len(running))):
                future = runner.submit(function, task)
                running[future] = task
                future.add_done_callback(ended.put)
            if not running:
                return
            future = ended.get()
            try:
                answer = future.result()
            except Exception as error:
                if on_error is None:
                    raise
                answer = on_error(error)
            yield running.pop(future), answer


def run_in_process(function: Callable[[Task], Answer], task: Task) -> Answer:
    """Return `function(task)`, worked out in a process that ends when this one does."""
    with _processes(1) as pool:
        return pool.submit(function, task).result()


def _processes(count: int) -> Executor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)


@contextmanager
def _this_machine(jobs: int, threads: bool) -> Iterator[_Runner]:
    if jobs == 1:
        yield _Runner(_run_now, lambda: 1)
        return
    pool = ThreadPoolExecutor(jobs) if threads else _processes(jobs)
    try:
        yield _Runner(pool.submit, lambda: jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _run_now(function: Callable[[Task], Answer], task: Task) -> "Future[Answer]":
    future: Future[Answer] = Future()
    try:
        future.set_result(function(task))
    except Exception as error:
        future.set_exception(error)
    return future


def _follow_parent() -> None:
    """Make a worker end quietly on Ctrl-C, and when its parent is killed."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[_Runner]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    def submit(function: Callable[[Any], Any], task: Any) -> Any:
        # Wrapped, so that Dask does not search the task for its own keys and collections.
        return client.submit(lambda: function(task), pure=False)

    with client:
        yield _Runner(submit, lambda: max(MIN_CLUSTER_BACKLOG, 2 * sum(client.nthreads().values())))
