"""What a test's author meant, as `_info.intent` holds it, and whether that happened."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Final, NamedTuple

from attrs import field, frozen

from ethfixtures.forks.checks import suggestion
from ethfixtures.forks.names import FORKS
from ethfixtures.forks.ranges import forks_in_range, is_built_in, is_chosen
from ethfixtures.models.account import Account
from ethfixtures.models.converter import structure_strictly, unstructure
from ethfixtures.models.layout import QUIET, FullWord, Key, Number, Slot, Word
from ethfixtures.models.primitives import Address, Json
from ethfixtures.models.rejections import Rejection, read_expected
from ethfixtures.models.value import Value
from ethfixtures.state.journal import State
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_fields,
    compare_given,
    compare_length,
    compare_rejection,
    show,
)
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.results import Mismatch
from ethfixtures.wire.receipt import Log

KEY: Final = "intent"
ANY_REASON: Final = "any"

_NOBODY: Final = Account()


@frozen(kw_only=True)
class AccountIntent(Value):
    name: str | None = None
    """What messages call the account."""
    exists: bool | None = None
    nonce: Word | None = None
    balance: Word | None = None
    code: bytes | None = None
    storage: Annotated[Mapping[Slot, Slot], QUIET] = field(factory=dict)
    """Only these slots are looked at."""
    extra: Word | None = None


@frozen(kw_only=True)
class LogIntent(Value):
    address: Address | None = None
    topics: tuple[FullWord, ...] | None = None
    data: bytes | None = None


@frozen(kw_only=True)
class CaseIndexes(Value):
    """An index that is left out stands for all."""

    data: Number | None = None
    gas: Number | None = None
    value: Number | None = None


@frozen(kw_only=True)
class Intent(Value):
    """One statement. The first four fields say of what; a field that is None claims nothing."""

    forks: str | None = None
    """Names and ranges, with commas between them."""
    indexes: CaseIndexes | None = None
    block: Number | None = None
    """A position among a chain's blocks. Without one, the statement is about the head."""
    transaction: Number | None = None

    exception: Annotated[str | None, Key("expectException")] = None
    succeeds: bool | None = None
    gas_used: int | None = None
    output: bytes | None = None
    logs: tuple[LogIntent, ...] | None = None
    state: Annotated[Mapping[Address, AccountIntent], QUIET] = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        if self.exception not in (None, ANY_REASON):
            names = read_expected(self.exception)
            if names.unknown or names.has_free_text:
                free = (
                    f"{self.exception!r:.80} is no exception's name; for any, write {ANY_REASON!r}"
                )
                raise ValueError(names.unknown or free)
        if self.exception and self.asks_for_call:
            raise ValueError("what is rejected has no success, gas used, output or logs")

    @property
    def asks_for_call(self) -> bool:
        return (self.succeeds, self.gas_used, self.output, self.logs) != (None,) * 4

    def holds_under(self, *forks: str) -> bool:
        return self.forks is None or any(is_among(fork, self.forks) for fork in forks)


Intents = tuple[Intent, ...] | None
"""None for a test that states none, where anything may happen. Else a rejection must be stated."""


class Call(NamedTuple):
    """What a valid transaction did, or all those of a block."""

    succeeded: bool
    gas_used: int
    output: bytes
    logs: Sequence[Log]


def names_in(forks: str) -> list[str]:
    return [each.strip() for each in forks.split(",")]


def is_among(fork: str, forks: str) -> bool:
    return is_chosen(fork, frozenset(names_in(forks)), frozenset())


def read_intents(info: Mapping[str, Json]) -> Intents:
    for key in info:
        if KEY not in info and len(key) < 10 and suggestion(key, [KEY, "expect"]):
            raise FillError(f"unknown key _info.{key} (did you mean {KEY}?)")
    if (stated := info.get(KEY)) is None:
        return None
    try:
        if isinstance(stated, Mapping):
            return (structure_strictly(Intent, stated, f"_info.{KEY}"),)
        return structure_strictly(tuple[Intent, ...], stated, f"_info.{KEY}")
    except ValueError as error:
        raise FillError(str(error)) from None


def with_intents(info: Mapping[str, Json], intents: Intents) -> dict[str, Json]:
    rest = {key: value for key, value in info.items() if key != KEY}
    return rest if intents is None else {**rest, KEY: [unstructure(each) for each in intents]}


def require_known_forks(intents: Intents, others: Iterable[str]) -> None:
    """A statement for a misspelt fork would never be checked."""
    own = {name.partition("+")[0] for name in others}
    for name in (name for each in intents or () if each.forks for name in names_in(each.forks)):
        if ".." in name:
            try:
                forks_in_range(name)
            except ValueError as error:
                raise FillError(f"the intent's forks: {error}") from None
        elif not is_built_in(name) and name.partition("+")[0] not in own:
            raise FillError(f"the intent names the unknown fork {name!r}{suggestion(name, FORKS)}")


def fate_mismatches(
    intents: Sequence[Intent], rejected: bool, reasons: frozenset[Rejection], error: str
) -> list[Mismatch]:
    stated: list[str | None] = [each.exception for each in intents if each.exception]
    return [
        mismatch
        for exception in stated or [None]
        for mismatch in compare_rejection(
            "expectException", exception, rejected, reasons, error=error
        )
    ]


def call_mismatches(intent: Intent, call: Call | None) -> Iterator[Mismatch]:
    if call is None:
        if intent.asks_for_call:
            yield Mismatch("result", "a transaction that ran", "a rejection")
        return
    if intent.succeeds not in (None, call.succeeded):
        yield Mismatch("result", *(("failure", "success")[:: 1 if call.succeeded else -1]))
    if intent.gas_used not in (None, call.gas_used):
        yield Mismatch("gasUsed", str(intent.gas_used), str(call.gas_used))
    yield from compare_given("output", intent.output, call.output)
    if intent.logs is not None:
        yield from compare_length("logs", intent.logs, call.logs)
        for index, (meant, log) in enumerate(zip(intent.logs, call.logs, strict=False)):
            yield from compare_fields(
                f"logs[{index}]",
                ("address", meant.address, log.address),
                ("topics", meant.topics, tuple(map(int.from_bytes, log.topics))),
                ("data", meant.data, log.data),
            )


def state_mismatches(
    intent: Intent, find: Callable[[Address, Iterable[int]], Account | None]
) -> Iterator[Mismatch]:
    """`find` gives an account with at least these slots. One that is absent holds zeros."""
    for address, meant in intent.state.items():
        where, account = meant.name or f"state[{show(address)}]", find(address, meant.storage)
        if meant.exists not in (None, account is not None):
            yield Mismatch(where, *(("no account", "an account")[:: -1 if meant.exists else 1]))
        found = account or _NOBODY
        yield from compare_fields(
            where,
            ("nonce", meant.nonce, found.nonce),
            ("balance", meant.balance, found.balance),
            ("code", meant.code, found.code),
            ("extra", meant.extra, found.extra),
        )
        for slot, word in meant.storage.items():
            yield from compare(f"{where}.storage[{slot:#x}]", word, found.storage.get(slot, 0))


def account_in(state: State, address: Address, slots: Iterable[int]) -> Account | None:
    live = state.account(address)
    if not live.exists:
        return None
    storage = {slot: state.load(live, slot) for slot in slots}
    return Account(live.nonce, live.balance, state.code(live), storage, live.extra)
