"""What a run has come across of the things that it was told, so that none is named in vain."""

from collections.abc import Iterable, Iterator

from attrs import Factory, define

from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.names import FORKS, Own
from ethfixtures.forks.ranges import fork_key, is_built_in, sides_of
from ethfixtures.suite.matching.selection import Selection


@define
class Sightings:
    """Noted whether or not the rest of the selection then leaves the case out."""

    rules: set[int] = Factory(set)  # Their positions.
    ids: set[str] = Factory(set)
    forks: set[str] = Factory(set)
    dealt_away: set[str] = Factory(set)  # Ids of tests, whose cases another shard looks for.
    empty_paths: list[str] = Factory(list)

    def update(self, other: "Sightings") -> None:
        self.rules |= other.rules
        self.ids |= other.ids
        self.forks |= other.forks
        self.dealt_away |= other.dealt_away

    def misses(self, selection: Selection, own: Own) -> list[str]:
        """After a whole run: what was asked for and is not there. Any of these fails it."""
        unmet = selection.ids - self.ids - (selection.origins.ids if selection.origins else set())
        ids = (id_ for id_ in sorted(unmet) if not self._is_dealt_away(id_))
        return [
            *(f"no fixture file was found in {path}" for path in self.empty_paths),
            *(f"nothing has the id {id_}" for id_ in ids),
            *_strange_forks(selection.forks, set(map(fork_key, self.forks)), own),
        ]

    def idle_exclusions(self, selection: Selection, own: Own) -> list[str]:
        """These lose no case, and a script may well name a fork before its release does."""
        met = {key for fork in self.forks for key in (fork_key(fork), *sides_of(fork))}
        return list(_strange_forks(selection.exclude_forks, met, own))

    def gone(self, selection: Selection) -> list[str]:
        """A later release may well have dropped a test that failed."""
        gone = selection.origins.ids - self.ids if selection.origins else ()
        if not gone or selection.shard[1] > 1:
            return []
        return [f"{len(gone):,} failures of the report are not in this suite, such as {min(gone)}"]

    def _is_dealt_away(self, id_: str) -> bool:
        return any(id_.rsplit("/", parts)[0] in self.dealt_away for parts in range(3))


def _strange_forks(names: Iterable[str], met: set[str], own: Own) -> Iterator[str]:
    """A real fork may have no case in some folder. Any other name must be met."""
    yours = [each.name for each in own]
    known = met.union(map(fork_key, yours))
    for name in sorted(names):
        if ".." not in name and fork_key(name) not in known and not is_built_in(name):
            yield f"no case has the fork {name}{suggestion(name, (*FORKS, *yours))}"
