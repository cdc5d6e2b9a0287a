"""What a draft's author expects."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from ethfixtures.drafts.abi import signature_hash
from ethfixtures.drafts.assembly import Code
from ethfixtures.drafts.values import (
    Party,
    Who,
    Word,
    address_of,
    require_numbers,
    several,
    slots_of,
    word_of,
)
from ethfixtures.models.arguments import require
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.value import Value
from ethfixtures.verifiers.filling.intent import ANY_REASON, AccountIntent, Intent, LogIntent


@frozen
class Log(Value):
    """What is left out may be anything. A string among the topics is an event's signature."""

    address: Who | None = None
    topics: Sequence[Word | str] | None = None
    data: Code | bytes | None = None

    def intent(self) -> LogIntent:
        topics = (signature_hash(it) if isinstance(it, str) else it for it in self.topics or ())
        return LogIntent(
            address=None if self.address is None else address_of(self.address),
            topics=None if self.topics is None else tuple(map(word_of, topics)),
            data=_bytes(self.data),
        )


@frozen(kw_only=True)
class Expect(Value):
    """Only what is stated is checked, but for one thing: a rejection must always be stated."""

    forks: str | None = None
    """Names and ranges, such as `"Berlin..Cancun,Osaka"`. By default, all."""
    rejected: Rejection | Literal[True] | None = None
    """The rule that is broken, or True for any."""
    succeeds: bool | None = None
    gas_used: int | None = None
    output: Code | bytes | None = None
    logs: Sequence[Log] | None = None
    """All of them, in order."""
    storage: Mapping[Who, Mapping[Word, Word]] = field(factory=dict)
    balance: Mapping[Who, int] = field(factory=dict)
    nonce: Mapping[Who, int] = field(factory=dict)
    code: Mapping[Who, Code | bytes] = field(factory=dict)
    extra: Mapping[Who, int] = field(factory=dict)
    """StableNet's flags."""
    absent: Sequence[Who] = ()
    intent: Intent = field(init=False, repr=False, eq=False)

    def __attrs_post_init__(self) -> None:
        require("forks", self.forks, str | None, "a string of names and ranges")
        require("rejected", self.rejected, Rejection | bool | None, "a Rejection, or True")
        require("succeeds", self.succeeds, bool | None, "True or False")
        require_numbers(gas_used=self.gas_used)
        logs = None if self.logs is None else several("logs", self.logs, Log)
        exception = ANY_REASON if self.rejected is True else self.rejected and self.rejected.value
        intent = Intent(
            forks=self.forks,
            exception=exception or None,
            succeeds=self.succeeds,
            gas_used=self.gas_used,
            output=_bytes(self.output),
            logs=None if logs is None else tuple(each.intent() for each in logs),
            state=self._accounts(),
        )
        object.__setattr__(self, "intent", intent)

    def _accounts(self) -> dict[Address, AccountIntent]:
        accounts: dict[Address, dict[str, Any]] = defaultdict(dict)
        absent = dict.fromkeys(several("absent", self.absent, Who), False)
        names = "storage", "balance", "nonce", "code", "extra"
        for name, stated in {**{it: getattr(self, it) for it in names}, "exists": absent}.items():
            require(name, stated, Mapping, "a mapping from accounts")
            for who, held in stated.items():
                if name == "storage":
                    require("storage", held, Mapping, "as in {contract: {slot: word}}")
                    held = slots_of(held)
                elif name == "code":
                    held = _bytes(held)
                else:
                    require_numbers(**{name: held})
                accounts[address_of(who)][name] = held
                if isinstance(who, Party):
                    accounts[who.address]["name"] = who.name
        return {address: AccountIntent(**fields) for address, fields in accounts.items()}


Expected: TypeAlias = Expect | Rejection | Iterable[Expect | Rejection]
"""A bare `Rejection` is short for `Expect(rejected=...)`."""


def expectations(given: Expected) -> tuple[Expect, ...]:
    each_given = several("expect", given, Expect | Rejection)
    return tuple(it if isinstance(it, Expect) else Expect(rejected=it) for it in each_given)


def _bytes(data: Code | bytes | None) -> bytes | None:
    return None if data is None else bytes(Code(data))
