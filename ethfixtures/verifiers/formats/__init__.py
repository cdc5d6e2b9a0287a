"""The table of formats. A format's module is imported when a test of it is first met."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from ethfixtures.models.base import BaseFixture
from ethfixtures.state.scheme import Scheme
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Verdict

Check = Callable[[Case, Scheme], Verdict]
"""Checks one case of a test. Cases may share inputs through it, never outcomes."""


class Format(NamedTuple):
    module: str
    # The function for a test that is one case. It takes the scheme too, if state is stored.
    # With none named, the module has `cases(test)` and `checker(test, options)`.
    verify: str = ""
    stores_state: bool = False  # If not, a case runs once, whatever variants are asked for.
    executes: Literal["transaction", "chain"] | None = None  # If so, a failure can be explained.

    def cases(self, test: BaseFixture) -> Sequence[Case]:
        return (Case(),) if self.verify else _function(self.module, "cases")(test)

    def checker(self, test: BaseFixture, options: Options) -> Check:
        if not self.verify:
            check: Check = _function(self.module, "checker")(test, options)
            return check
        verify = _function(self.module, self.verify)
        return lambda case, scheme: verify(test, scheme) if self.stores_state else verify(test)


FORMATS = {
    "state": Format("state", stores_state=True, executes="transaction"),
    "blockchain": Format("blockchain", stores_state=True, executes="chain"),
    "engine": Format("engine", stores_state=True, executes="chain"),
    "transaction": Format("transaction"),
    "difficulty": Format("difficulty"),
    "rlp": Format("rlp", "verify_rlp"),
    "pow": Format("pow", "verify_pow"),
    "trie": Format("trie", "verify_trie"),  # It has no snapshot, and uses both node stores.
    "trie_order": Format("trie", "verify_trie_order"),
    "hex_prefix": Format("trie", "verify_hex_prefix"),
    "genesis": Format("genesis", "verify_genesis", stores_state=True),
    "genesis_hash": Format("genesis", "verify_genesis_hash"),
    "block_genesis": Format("genesis", "verify_block_genesis", stores_state=True),
    "signing": Format("signing", "verify_signing"),
    "key_address": Format("signing", "verify_key_address"),
}


@cache
def _function(module: str, name: str) -> Any:
    return getattr(import_module(f"{__name__}.{module}"), name)
