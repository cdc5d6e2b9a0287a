"""Named accounts, and the first state that a draft's mentions of them make."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from operator import attrgetter
from typing import Any

import attrs
from attrs import field, frozen

from ethfixtures.drafts.assembly import Code
from ethfixtures.drafts.values import Party, Who, Word, address_of, require_numbers, slots_of
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.arguments import require
from ethfixtures.models.primitives import Address, ReadOnlyDict
from ethfixtures.models.value import Value
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.wire import signing
from ethfixtures.wire.hashing import keccak

_EMPTY = Account()


@frozen(init=False)
class Contract(Party):
    """An account without a key. Its address follows from its name, unless `at` gives one."""

    def __init__(
        self,
        name: str,
        code: Code | bytes = b"",
        *,
        at: Who | None = None,
        balance: int = 0,
        nonce: int = 1,
        storage: Mapping[Word, Word] | None = None,
        extra: int = 0,
    ) -> None:
        address = _digest(name)[12:] if at is None else at
        account, mentions = _holding(code, balance, nonce, storage or {}, extra)
        self.__attrs_init__(name, address_of(address), account, mentions)


@frozen(init=False)
class Signer(Party):
    """An account with a key, which follows from its name. It has a million ether unless told."""

    key: bytes = field(repr=False)

    def __init__(
        self,
        name: str,
        *,
        key: int | bytes | None = None,
        balance: int = 10**24,
        nonce: int = 0,
        code: Code | bytes = b"",
        storage: Mapping[Word, Word] | None = None,
        extra: int = 0,
    ) -> None:
        key = key.to_bytes(32) if isinstance(key, int) else _digest(name) if key is None else key
        account, mentions = _holding(code, balance, nonce, storage or {}, extra)
        self.__attrs_init__(name, Address(signing.address_of(key)), account, mentions, key)


def _digest(name: str) -> bytes:
    require("name", name, str, "a string, which comes first")
    return keccak(name.encode())


def _holding(
    code: Code | bytes, balance: int, nonce: int, storage: Mapping[Word, Word], extra: int
) -> tuple[Account, tuple[Party, ...]]:
    require_numbers(balance=balance, nonce=nonce, extra=extra)
    slots = ReadOnlyDict(sorted(slots_of(storage).items()))
    account = Account(nonce, balance, bytes(Code(code)), slots, extra)
    return account, tuple(mentioned((code, storage)))


def mentioned(value: object) -> Iterator[Party]:
    """The accounts anywhere in a part of a draft."""
    waiting = [value]
    while waiting:
        each = waiting.pop()
        if each is None or type(each) in (int, bytes, str):
            continue
        if isinstance(each, Party):
            yield each
        elif isinstance(each, Code):
            yield from each.mentions
        elif isinstance(each, tuple | list):
            waiting += each
        elif isinstance(each, dict):
            waiting += *each, *each.values()
        elif isinstance(each, Value):
            kind: Any = type(each)
            waiting += _fields_of(kind)(each)


@cache
def _fields_of(kind: Any) -> "attrgetter[Any]":
    return attrgetter(*attrs.fields_dict(kind))


def first_state(listed: Iterable[Party], parts: object) -> Allocation:
    """Those listed win over a mention of their address. Only they can be empty accounts."""
    chosen: dict[Address, Party] = {}
    for each in listed:
        _place(chosen, each)
    found: dict[Address, Party] = {}
    waiting = [*mentioned(parts), *(it for each in chosen.values() for it in each.mentions)]
    while waiting:
        each = waiting.pop()
        if each.address not in chosen and _place(found, each):
            waiting += each.mentions
    present = {address: each for address, each in found.items() if each.account != _EMPTY} | chosen
    return {address: present[address].account for address in sorted(present)}


def _place(parties: dict[Address, Party], party: Party) -> bool:
    """Whether it is new."""
    if (other := parties.get(party.address)) is None:
        parties[party.address] = party
    elif other is not party and other.account != party.account:
        names = " and ".join(map(repr, sorted({party.name, other.name})))
        raise FillError(f"two different accounts, named {names}, are at {party.address!r}")
    return other is None
