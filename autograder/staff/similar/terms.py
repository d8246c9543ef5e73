"""Trees in normal form, which are compared by their hashes."""

from collections.abc import Iterable, Iterator

# Besides the whole of each subtree, its top few levels count, so one edit does not hide the rest.
DEPTHS = (1, 2, 3)
MIN_SIZE = 3


class Term:
    """A label over children. Terms are shared, so a tree may be far larger than its memory."""

    __slots__ = ("children", "hashes", "label", "lines", "size")

    def __init__(
        self,
        label: str,
        children: Iterable["Term"] = (),
        lines: range = range(0),
        *,
        ordered: bool = True,
    ) -> None:
        self.label, self.children, self.lines = label, tuple(children), lines
        self.size: int = min(1 + sum(child.size for child in self.children), MIN_SIZE)
        below = [child.hashes for child in self.children]
        # The label alone, then each of DEPTHS, then the whole.
        self.hashes: list[int] = [hash((label,))]
        for level in (*range(len(DEPTHS)), -1):
            parts = [hashes[level] for hashes in below]
            self.hashes.append(hash((label, *(parts if ordered else sorted(parts)))))

    @property
    def features(self) -> list[int]:
        return self.hashes[1:] if self.size >= MIN_SIZE else []

    @property
    def whole(self) -> int:
        return self.hashes[-1]

    def walk(self) -> Iterator["Term"]:
        """Yield each distinct term in this one."""
        seen, waiting = {self}, [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += (fresh := set(term.children) - seen)
            seen |= fresh
