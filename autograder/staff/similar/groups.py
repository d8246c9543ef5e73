"""Turning the ranked pairs into a list of cases, so that twenty copies of one file are one case."""

from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from autograder.staff.similar.ranking import Pair
from autograder.staff.similar.sources import Source

GROUP_SCORE = 0.8  # pairs that score this much are joined into groups


class Case(NamedTuple):
    """A pair, or a group with just enough of its best pairs to link all of its members."""

    pairs: list[Pair]  # highest first

    @property
    def members(self) -> list[Source]:
        return list(dict.fromkeys(source for pair in self.pairs for source in (pair.a, pair.b)))


def find_cases(pairs: list[Pair]) -> list[Case]:
    """Return the cases among `pairs`, which come highest first.

    Partners alone are no case. Nor is a pair that higher pairs already link through others.
    """
    sources = {source for pair in pairs for source in (pair.a, pair.b)}
    groups, links = DisjointSet(sources), []
    for pair in pairs:
        if pair.score >= GROUP_SCORE and not pair.are_partners and groups.merge(pair.a, pair.b):
            links.append(pair)
    cases: dict[object, Case] = {}
    for pair in links:
        cases.setdefault(groups[pair.a], Case([])).pairs.append(pair)

    for pair in pairs:
        if pair.are_partners and pair.score >= GROUP_SCORE:
            groups.merge(pair.a, pair.b)
    # Twenty files that descend from one solution make 190 pairs, and 19 of them show it all.
    for pair in pairs:
        if not pair.are_partners and groups.merge(pair.a, pair.b):
            cases[pair] = Case([pair])
    return list(cases.values())
