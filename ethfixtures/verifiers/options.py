"""What a verifier is told besides the fixture."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Protocol

from attrs import evolve, field, frozen

from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.errors import UnsupportedCaseError
from ethfixtures.engines.protocol import Engine
from ethfixtures.engines.registry import engine_named
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Fork, variant
from ethfixtures.forks.names import Own, own_forks
from ethfixtures.models.arguments import require
from ethfixtures.models.config import Config
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.value import Plain
from ethfixtures.state.scheme import Scheme

if TYPE_CHECKING:
    from ethfixtures.forks.schedule import Schedule
    from ethfixtures.models.anzeon import Contracts


class Lens(Protocol):
    """For coverage: it sees the fork under test, and may put another in its place."""

    def through(self, fork: Fork) -> Fork: ...

    def note_rejection(self, reasons: Iterable[Rejection]) -> None: ...


@frozen(kw_only=True)
class Options(Plain):
    engine: Engine = field(default=BUILT_IN, converter=engine_named)
    forks: Own = field(default=(), converter=own_forks)  # Fixtures can then name these.
    any_reason: bool = False  # An expected exception asks only for a rejection.
    # Whether a creation over bare storage collides. With None, a case may follow either rule.
    eip7610: bool | None = None
    keeps_storage: bool = False  # Without EIP-7610, under a fork with block access lists.
    config: Config | None = None  # The chain config of fixtures that carry none.
    tracer: Tracer | None = None
    contracts: "Contracts | None" = field(default=None, hash=False)  # For filling WBFT chains.
    lens: Lens | None = field(default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        require("config", self.config, Config | None, "a Config, such as Config(chain={...})")
        require("eip7610", self.eip7610, bool | None, "True, False or None")
        require("contracts", self.contracts, Mapping | None, "what `load_contracts` gives")
        tracer = self.tracer
        if tracer is not None and (isinstance(tracer, type) or not hasattr(tracer, "record")):
            raise TypeError(f"tracer must be an object such as TraceCollector(), not {tracer!r}")

    def pinned(self, fork: Fork) -> Fork:
        """The fork under `eip7610`. StableNet always wipes, as does a user's fork that says so."""
        if self.keeps_storage and fork.has_block_access_list:
            return variant(fork, storage_blocks_creation=False, creation_keeps_storage=True)
        if self.eip7610 in (None, fork.storage_blocks_creation) or fork.stablenet is not None:
            return fork
        name = fork.name.partition("+")[0]
        if self.eip7610 and any(each.name == name for each in self.forks):
            return fork
        return variant(fork, storage_blocks_creation=self.eip7610)

    def under_lens(self, schedule: "Schedule") -> "Schedule":
        """A transition is a test of the fork that it leads to."""
        if self.lens is None:
            return schedule
        *earlier, last = schedule.activations
        fork = self.lens.through(last.fork)
        return evolve(schedule, activations=(*earlier, evolve(last, fork=fork)))

    def require_fork(self, fork: Fork, scheme: Scheme) -> None:
        """Raise if the engine cannot run this fork under this storage variant."""
        if objection := self.engine.objection(fork, scheme):
            raise UnsupportedCaseError(objection)


DEFAULT_OPTIONS = Options()
