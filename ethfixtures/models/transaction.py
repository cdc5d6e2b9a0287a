"""Transaction tests: encoded bytes, and how each fork reads them."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from attrs import field, frozen

from ethfixtures.models.base import BaseFixture
from ethfixtures.models.config import Config
from ethfixtures.models.layout import ONE_OR_MANY, ExceptionName, Info, Key, Rest
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.value import Value


@frozen(kw_only=True)
class TransactionResult(Value):
    """The older layout writes a rejection as an empty result."""

    hash: Hash32 | None = None
    intrinsic_gas: int | None = None
    sender: Address | None = None
    exception: ExceptionName = None
    transaction_bytes: Annotated[bytes | None, Key("txbytes", "rlp")] = None
    """One of a list of vectors may bring its own transaction."""


Results = Mapping[str, Annotated[tuple[TransactionResult, ...], ONE_OR_MANY]]


@frozen
class TransactionCase(Value):
    fork: str
    index: int
    transaction_bytes: bytes
    expected: TransactionResult


def _names_fork(key: str, value: object) -> bool:
    return key[:1].isupper() and isinstance(value, dict | list)


@frozen(kw_only=True)
class TransactionTest(BaseFixture):
    format: ClassVar[str] = "transaction"

    results: Annotated[Results, Key("result")] = field(factory=dict)
    legacy_results: Annotated[Results, Rest(takes=_names_fork)] = field(factory=dict)
    """The older layout, in which the forks stand beside `rlp`."""
    transaction_bytes: Annotated[bytes | None, Key("txbytes", "rlp")] = None
    config: Config | None = None
    info: Info = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        self.cases()

    def cases(self) -> tuple[TransactionCase, ...]:
        """Every case of either layout, in file order."""
        return tuple(
            TransactionCase(fork, index, self._bytes_of(result), result)
            for fork in {**self.results, **self.legacy_results}
            for index, result in enumerate(
                self.results.get(fork, ()) + self.legacy_results.get(fork, ())
            )
        )

    def _bytes_of(self, result: TransactionResult) -> bytes:
        for found in (result.transaction_bytes, self.transaction_bytes):
            if found is not None:
                return found
        raise ValueError("a transaction test needs txbytes")
