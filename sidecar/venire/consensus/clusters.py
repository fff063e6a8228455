"""The sets of members of which every two agree, found exactly over the distinct answers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Protocol

from venire.limits import MAX_CLIQUE_STEPS

Members = tuple[str, ...]


class Grouping(Protocol):
    def cliques(self, among: Collection[str]) -> list[Members]:
        """Every set of these members that may be a cluster, and that no other of them could join."""


class Groups:
    """Clusters that are given outright, and may overlap. A member that is in none stands alone."""

    def __init__(self, groups: Iterable[Collection[str]]) -> None:
        self._groups = set(map(frozenset, groups))

    def cliques(self, among: Collection[str]) -> list[Members]:
        sets = {group.intersection(among) for group in self._groups} | {frozenset([m]) for m in among}
        largest: list[frozenset[str]] = []
        for one in sorted(filter(None, sets), key=len, reverse=True):
            if not any(one < other for other in largest):
                largest.append(one)
        return sorted(tuple(sorted(one)) for one in largest)


class Agreement:
    """Who agrees with whom. `agree` must be symmetric, and need not be transitive."""

    def __init__(self, answers: Mapping[str, str], agree: Callable[[str, str], bool]) -> None:
        by_answer: dict[str, list[str]] = {}
        for member in sorted(answers):
            by_answer.setdefault(answers[member], []).append(member)
        texts = list(by_answer)
        self._members = list(by_answer.values())
        self._neighbours = [0] * len(texts)
        for i, text in enumerate(texts):
            for j in range(i):
                if agree(text, texts[j]):
                    self._neighbours[i] |= 1 << j
                    self._neighbours[j] |= 1 << i

    def cliques(self, among: Collection[str]) -> list[Members]:
        """Every set of these members that agrees pairwise and that no other of them could join."""
        if len(self._members) == 1:
            clique = tuple(filter(among.__contains__, self._members[0]))
            return [clique] if clique else []
        present = sum(1 << i for i, members in enumerate(self._members) if any(m in among for m in members))
        return [
            tuple(sorted(m for i in _bits(clique) for m in self._members[i] if m in among))
            for clique in self._search(present)
        ]

    def _search(self, present: int) -> Iterator[int]:
        """Bron and Kerbosch's search with a pivot, over bit sets of answers."""
        stack = [(0, present, 0)] if present else []
        for _ in range(MAX_CLIQUE_STEPS):
            if not stack:
                return
            clique, open_, done = stack.pop()
            if not open_ | done:
                yield clique
                continue
            reached = (open_ & self._neighbours[i] for i in _bits(open_ | done))
            for i in _bits(open_ & ~max(reached, key=int.bit_count)):
                stack.append((clique | 1 << i, open_ & self._neighbours[i], done & self._neighbours[i]))
                open_ &= ~(1 << i)
                done |= 1 << i


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
