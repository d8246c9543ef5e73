"""Stacks and queues that share one interface: push, pop and isEmpty."""

import heapq
from collections.abc import Callable
from typing import Any


class Stack:
    """The last item pushed is the first popped."""

    def __init__(self) -> None:
        self.list: list[Any] = []

    def push(self, item: Any) -> None:
        self.list.append(item)

    def pop(self) -> Any:
        return self.list.pop()

    def isEmpty(self) -> bool:
        return not self.list


class Queue:
    """The first item pushed is the first popped."""

    def __init__(self) -> None:
        self.list: list[Any] = []

    def push(self, item: Any) -> None:
        self.list.insert(0, item)

    def pop(self) -> Any:
        return self.list.pop()

    def isEmpty(self) -> bool:
        return not self.list


class PriorityQueue:
    """The item with the lowest priority is popped first. Among equals, the oldest is."""

    def __init__(self) -> None:
        self.heap: list[tuple[float, int, Any]] = []
        self.count = 0

    def push(self, item: Any, priority: float) -> None:
        heapq.heappush(self.heap, (priority, self.count, item))
        self.count += 1

    def pop(self) -> Any:
        _, _, item = heapq.heappop(self.heap)
        return item

    def isEmpty(self) -> bool:
        return not self.heap

    def update(self, item: Any, priority: float) -> None:
        """Push an item that is not in the queue, or lower (never raise) its priority."""
        for place, (old_priority, age, queued) in enumerate(self.heap):
            if queued == item:
                if priority < old_priority:
                    self.heap[place] = (priority, age, item)
                    heapq.heapify(self.heap)
                return
        PriorityQueue.push(self, item, priority)


class PriorityQueueWithFunction(PriorityQueue):
    """A priority queue that works out each item's priority itself."""

    def __init__(self, priorityFunction: Callable[[Any], float]) -> None:
        super().__init__()
        self.priorityFunction = priorityFunction

    def push(self, item: Any) -> None:  # type: ignore[override]
        super().push(item, self.priorityFunction(item))
