"""The few accounts that all generated values speak of, so that they meet each other."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from attrs import frozen

from ethfixtures.evm.managers import ACCOUNT_MANAGER, COIN_MANAGER
from ethfixtures.evm.words import to_address
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.names import FORKS
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.strategies.values import resolved
from ethfixtures.wire.addresses import create_address
from ethfixtures.wire.signing import address_of

SENDER_KEY: Final = (0x5E4D).to_bytes(32)
AUTHORITY_KEY: Final = (0xA077).to_bytes(32)
PAYER_KEY: Final = (0xFEE5).to_bytes(32)
SENDER: Final = Address(address_of(SENDER_KEY))
AUTHORITY: Final = Address(address_of(AUTHORITY_KEY))
PAYER: Final = Address(address_of(PAYER_KEY))
COINBASE: Final = Address(to_address(0xC01B))
BYSTANDER: Final = Address(to_address(0xB1))

BARE_STORAGE: Final = "bare_storage"
"""Storage in an account with no code and no nonce. No contract is ever created over it."""


@frozen(cache_hash=True)
class Scope:
    """A fork, less the opcodes, precompiles and situations that are to be avoided."""

    fork: Fork
    avoid: frozenset[str]

    @property
    def contracts(self) -> tuple[Address, ...]:
        """Under StableNet, two of them stand where the native managers obey them."""
        stablenet = self.fork.stablenet
        first = (stablenet.coin_adapter, stablenet.council) if stablenet else (0xC0DE, 0xC1DE)
        return tuple(Address(to_address(number)) for number in (*first, 0xC2DE))

    @property
    def unborn(self) -> tuple[Address, ...]:
        """Where the sender and the first contract would create their next contracts."""
        return Address(create_address(self.contracts[0], 1)), Address(create_address(SENDER, 0))

    @property
    def others(self) -> tuple[Address, ...]:
        """Accounts without a program, which may or may not exist."""
        digests = (each for each in self.fork.precompiles if each.name in ("ripemd160", "identity"))
        built_in = [to_address(each.address) for each in digests if each.name not in self.avoid]
        managers = (COIN_MANAGER, ACCOUNT_MANAGER) if self.fork.stablenet else ()
        everyone = (BYSTANDER, COINBASE, AUTHORITY, bytes(20), *self.unborn, *built_in, *managers)
        return tuple(map(Address, everyone))

    @property
    def addresses(self) -> tuple[Address, ...]:
        """Everyone, the contracts that the first one can call most often."""
        return (*self.contracts[1:] * 5, self.contracts[0], SENDER, *self.others)


def scope_of(fork: Fork | str, avoid: Iterable[str]) -> Scope:
    return _checked(resolved(fork), frozenset([avoid] if isinstance(avoid, str) else avoid))


@lru_cache(maxsize=128)
def _checked(fork: Fork, avoid: frozenset[str]) -> Scope:
    forks = (fork, *FORKS.values())
    known = {each.name for any_fork in forks for each in any_fork.opcodes}
    known |= {family(each.name) for any_fork in forks for each in any_fork.precompiles}
    if unknown := sorted(avoid - known - {BARE_STORAGE, *Rejection.__members__}):
        raise ValueError(
            f"cannot avoid {unknown[0]!r}: name an opcode such as CREATE2,"
            f" a precompile such as modexp, a rule such as SENDER_NOT_EOA, or {BARE_STORAGE}"
        )
    return Scope(fork, avoid)


def family(precompile_name: str) -> str:
    """One name for a precompile under all its prices."""
    return precompile_name.partition("_eip")[0]
