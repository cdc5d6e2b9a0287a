"""A client names only the first broken rule that it meets, and a fixture may name another.

Both are right if the built-in engine finds both rules broken.
"""

from collections.abc import Iterable

from attrs import evolve

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.chains import Chain, Import
from ethfixtures.engines.standard import StandIn
from ethfixtures.models.account import Allocation
from ethfixtures.models.blockchain import FixtureBlock
from ethfixtures.models.rejections import Rejection, all_broken, read_expected
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.wire.access_list import access_list_hash
from ethfixtures.wire.header import Header


class SecondOpinion:
    """Nothing is executed unless the two differ."""

    def __init__(self, genesis: Header, accounts: Allocation, settings: ChainSettings) -> None:
        self._start = genesis, accounts, evolve(settings, executor=None), DEFAULT_SCHEME
        self._chain: Chain | None = None
        self._waiting: list[bytes] = []
        forks = (each.fork for each in settings.schedule.activations)
        self._has_rules = not any(isinstance(fork, StandIn) for fork in forks)

    def on(
        self, encoded: bytes, fate: Import, expected: str | None, known: Iterable[Rejection] = ()
    ) -> Import:
        """The next block's fate, with more reasons. `known` are those that its RLP cannot show."""
        if not fate.rejected:
            self._waiting.append(encoded)
        if not (self._has_rules and expected and fate.reasons):
            return fate
        if fate.reasons & read_expected(expected).reasons:
            return fate
        ours = self._import(encoded).reasons.union(known)
        return evolve(fate, reasons=all_broken(fate.reasons, ours))

    def with_access_list(self, claimed: FixtureBlock, fate: Import) -> Import:
        """An invalid block may spell out the list that it needs, which no client gives."""
        parts = claimed.decoded
        if not (self._has_rules and fate.rejected and fate.access_list is None):
            return fate
        if parts is None or parts.header is None or parts.access_list is None:
            return fate
        if access_list_hash(parts.access_list) == parts.header.block_access_list_hash:
            return fate
        return evolve(fate, access_list=self._import(claimed.rlp).access_list)

    def _import(self, encoded: bytes) -> Import:
        self._chain = self._chain or BUILT_IN.open_chain(*self._start)
        for each in self._waiting:
            self._chain.import_block(each, None)
        self._waiting.clear()
        return self._chain.import_block(encoded, None)
