"""Drafts of one transaction, in one or several variants."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from attrs import evolve, field, frozen

from ethfixtures.drafts.draft import Draft
from ethfixtures.drafts.parties import first_state
from ethfixtures.drafts.transactions import Terms, Transaction, signed, unsigned
from ethfixtures.drafts.values import Who, address_of, require_numbers, several
from ethfixtures.evm.environment import blob_base_fee
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.authority import AccessEntry
from ethfixtures.models.primitives import Address, Hash32, Json
from ethfixtures.models.state import Environment, Indexes, StateTest, TransactionTemplate
from ethfixtures.models.value import Value
from ethfixtures.verifiers.filling.api import fill_cases, forks_with
from ethfixtures.verifiers.filling.filled import Filled, Format
from ethfixtures.verifiers.filling.intent import CaseIndexes, Intent
from ethfixtures.verifiers.filling.spelling import PAYER_KEY, spelled_authorization
from ethfixtures.verifiers.filling.state import unfilled
from ethfixtures.verifiers.options import Options
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.signing import recover_sender

COINBASE = 0xC01BA5E
_VARYING = ("data", "access_list", "gas", "value", "expect")


@frozen(kw_only=True)
class Env(Value):
    """The block of a state draft. What is None is given only to the forks that read it."""

    coinbase: Who = COINBASE
    gas_limit: int = 30_000_000
    number: int = 1
    timestamp: int = 1000
    base_fee: int = 7
    random: int | None = None
    difficulty: int | None = None
    excess_blob_gas: int | None = None
    slot_number: int | None = None

    def __attrs_post_init__(self) -> None:
        address_of(self.coinbase)
        require_numbers(**self._numbers())

    def _numbers(self) -> dict[str, Any]:
        names = "gas_limit number timestamp base_fee random difficulty excess_blob_gas slot_number"
        return {name: getattr(self, name) for name in names.split()}


def _transactions(given: Transaction | Iterable[Transaction]) -> tuple[Transaction, ...]:
    return several("transactions", given, Transaction)


@frozen
class StateDraft(Draft):
    """Each of `cases` runs alone on the first state. `expect` is about every one of them."""

    formats: ClassVar[tuple[Format, ...]] = ("state", "blockchain", "engine", "transaction")

    cases: tuple[Transaction, ...] = field(converter=_transactions)
    """One transaction, or several that differ only in data, access list, gas and value."""
    env: Env = field(factory=Env, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.cases:
            raise ValueError(f"{self.name}: a state draft needs a transaction")
        first, *others = self.cases
        common = {name: getattr(first, name) for name in _VARYING}
        if any(evolve(each, **common) != first for each in others):
            raise ValueError(
                f"{self.name}: the cases of a state draft can differ only in data, access_list, gas"
                " and value; for transactions in a row, write a ChainDraft"
            )

    def _filled(
        self, names: Sequence[str], format_name: Format, info: dict[str, Json], options: Options
    ) -> list[Filled]:
        if not (names := forks_with(format_name, names, options)):
            return []
        first = self.cases[0]
        schedules = {name: schedule_for(name, self.config, options.forks) for name in names}
        pre = first_state(self.accounts, (self.cases, self.expect, self.env))
        terms = self._terms(list(schedules.values()), pre)
        fields = [unsigned(each, terms, {}) for each in self.cases]
        encodings: list[bytes | None] = [None] * len(fields)
        if first.tamper:  # No key gives these bytes, so the test holds none.
            fields = [signed(first, each) for each in fields]
            encodings = list(map(wire.encode_transaction, fields))
        template, places = _template(fields)
        if not first.tamper:
            template = evolve(template, secret_key=first.sender.key, chain_id=first.chain_id)
            info |= {PAYER_KEY: f"0x{first.payer.key.hex()}"} if first.payer else {}
        elif len(senders := set(map(recover_sender, fields))) == 1 and (sender := senders.pop()):
            template = evolve(template, sender=Address(sender))
        cases = tuple(map(unfilled, places, encodings))
        test = StateTest(
            self.name,
            env=self._environment(schedules.values()),
            pre=pre,
            transaction=template,
            post=dict.fromkeys(names, cases),
            config=self.config,
            info=info,
        )
        return fill_cases(test, self._intents(places), names, format_name, options)

    def _terms(self, schedules: Sequence[Schedule], pre: Allocation) -> Terms:
        """The forks share the transaction's fields, so it pays what the dearest of them asks."""
        forks = [each.fork_at(self.env.number, self.env.timestamp) for each in schedules]
        excess = self.env.excess_blob_gas or 0
        fractions = {each.blobs.base_fee_update_fraction for each in forks if each.blobs}
        return Terms(
            chain_id=schedules[0].chain_id,
            is_protected=all(each.has_replay_protection for each in forks),
            base_fee=self.env.base_fee,
            required_tip=0,
            blob_base_fee=blob_base_fee(excess, min(fractions)) if fractions else 1,
            nonce_of=lambda address: pre.get(address, Account()).nonce,
        )

    def _environment(self, schedules: Iterable[Schedule]) -> Environment:
        numbers = self.env._numbers()
        if not any(each.activations[-1].fork.has_base_fee for each in schedules):
            numbers["base_fee"] = None
        return Environment(coinbase=address_of(self.env.coinbase), **numbers)

    def _intents(self, places: Sequence[Indexes]) -> tuple[Intent, ...]:
        intents = [each.intent for each in self.expect]
        for case, at in zip(self.cases, places, strict=True):
            indexes = CaseIndexes(data=at.data, gas=at.gas, value=at.value)
            intents += (
                evolve(each.intent, indexes=indexes) if len(places) > 1 else each.intent
                for each in case.expect
            )
        return tuple(intents)


def _template(cases: Sequence[wire.Transaction]) -> tuple[TransactionTemplate, list[Indexes]]:
    """The fields that the cases share, with a list for each that varies, and their indexes."""
    calls: dict[tuple[bytes, wire.AccessList | None], int] = {}
    limits: dict[int, int] = {}
    values: dict[int, int] = {}
    places = [
        Indexes(
            calls.setdefault((it.data, it.access_list if it.type else None), len(calls)),
            limits.setdefault(it.gas_limit, len(limits)),
            values.setdefault(it.value, len(values)),
        )
        for it in cases
    ]
    first = cases[0]
    has_tip, has_blobs = first.type >= wire.DYNAMIC_FEE, first.type == wire.BLOB
    access_lists = tuple(
        None if listed is None else tuple(AccessEntry(Address(to), keys) for to, keys in listed)
        for _, listed in calls
    )
    authorizations = tuple(map(spelled_authorization, first.authorizations))
    template = TransactionTemplate(
        nonce=first.nonce,
        gas_price=None if has_tip else first.max_fee_per_gas,
        max_priority_fee_per_gas=first.max_priority_fee_per_gas if has_tip else None,
        max_fee_per_gas=first.max_fee_per_gas if has_tip else None,
        gas_limit=tuple(limits),
        to=first.to,
        value=tuple(values),
        data=tuple(data for data, _ in calls),
        access_lists=access_lists if any(each.type for each in cases) else None,
        authorizations=authorizations if first.type == wire.SET_CODE else None,
        max_fee_per_blob_gas=first.max_fee_per_blob_gas if has_blobs else None,
        blob_hashes=tuple(map(Hash32, first.blob_hashes)) if has_blobs else None,
    )
    return template, places
