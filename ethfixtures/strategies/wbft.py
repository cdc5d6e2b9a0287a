"""WBFT chains, with fee payers, flags, governance, absent signers and elections."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Final

from attrs import frozen
from hypothesis import strategies as st

from ethfixtures.chain.consensus.wbft import slots
from ethfixtures.chain.consensus.wbft.contracts import ADDRESSES, DEFAULT_GAS_TIP
from ethfixtures.chain.consensus.wbft.fees import fee_terms
from ethfixtures.drafts import (
    Authorization,
    Block,
    ChainDraft,
    Genesis,
    Sealing,
    Signer,
    Transaction,
    Validator,
    Votes,
    calldata,
    wbft_config,
)
from ethfixtures.drafts.values import Party
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.protocol import Engine
from ethfixtures.evm.managers import AUTHORIZED, BLACKLISTED
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.models.anzeon import Contracts
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.strategies import cast
from ethfixtures.strategies.cases import NAME
from ethfixtures.strategies.cast import Scope, scope_of
from ethfixtures.strategies.signed import data_for
from ethfixtures.strategies.values import few, weighted
from ethfixtures.strategies.worlds import allocations

_GAS_LIMIT: Final = 8_000_000  # A transaction or two decide which way the base fee goes.
_ALWAYS: Final = 4  # These validators stay, so that a block can name one as absent.
_MOVED: Final = {"nativeCoinAdapter": 0x3000, "govCouncil": 0x3004}
_REGISTRY: Final = ADDRESSES["govValidator"]
_DECREES: Final = {
    "blacklist": "AddBlacklist",
    "unBlacklist": "RemoveBlacklist",
    "authorize": "AddAuthorizedAccount",
    "unAuthorize": "RemoveAuthorizedAccount",
}

_validator = cache(Validator)
_tips = st.sampled_from([DEFAULT_GAS_TIP, 0, 1, 10**14])
_flags = st.sampled_from([0] * 6 + [AUTHORIZED] * 3 + [BLACKLISTED])
_absent = st.lists(st.integers(0, _ALWAYS - 1), max_size=1)
_votes = st.none() | _absent.map(lambda absent: Votes(absent=absent))


@frozen
class _Unjudged(ChainDraft):
    """Whatever happens is what the test expects."""

    def _stated(self) -> None:
        return None


@st.composite
def wbft_chains(
    draw: st.DrawFn,
    fork: Fork | str,
    *,
    max_blocks: int = 6,
    avoid: Iterable[str] = (),
    engine: Engine | str = BUILT_IN,
    contracts: Contracts | None = None,
) -> BlockchainTest:
    """Chains of a StableNet fork, in which some blocks hold an invalid transaction.

    Governance goes through these system `contracts`, or else through stand-ins. In some chains,
    generated programs stand where the managers obey them.
    """
    scope = scope_of(fork, avoid)
    if scope.fork.consensus is not Consensus.WBFT:
        raise ValueError(f"{scope.fork.name} has no WBFT")
    signers = [
        Signer("sender", key=cast.SENDER_KEY, extra=draw(_flags) & AUTHORIZED),
        Signer("payer", key=cast.PAYER_KEY, extra=draw(_flags)),
        Signer("other", balance=draw(st.sampled_from([10**24, 5 * 10**19, 3])), extra=draw(_flags)),
    ]
    pre = draw(allocations(scope.fork, avoid=scope.avoid))
    taken = {each.address for each in signers}
    world = [Party(at.hex(), at, account, ()) for at, account in pre.items() if at not in taken]
    is_governed = draw(st.sampled_from([True, True, False]))
    actions = weighted(
        (3, _transactions(scope, signers).map(lambda each: [each])),
        (1, _registry_calls(contracts is not None)),
        (int(is_governed), _decrees(scope, signers, contracts is not None)),
    )
    config = wbft_config(
        draw(st.integers(_ALWAYS, 7)),
        epoch_length=draw(st.integers(2, 4)),
        sticky=draw(st.booleans()),
        tip=draw(_tips),
        addresses=_MOVED if is_governed else {},
        params={"nativeCoinAdapter": {"minters": _validator(0)}},
    )
    blocks = []
    for _ in range(draw(st.integers(1, max_blocks))):
        sealing = Sealing(
            round=draw(st.sampled_from([0, 0, 1, 5])),
            absent=draw(_absent),
            previous_prepared=draw(_votes),
            previous_committed=draw(_votes),
        )
        blocks.append(Block([it for each in draw(few(actions)) for it in each], sealing=sealing))
    genesis = Genesis(gas_limit=_GAS_LIMIT)
    draft = _Unjudged(NAME, blocks, accounts=[*signers, *world], config=config, genesis=genesis)
    return draft.fill(scope.fork, format="blockchain", engine=engine, contracts=contracts)[0]


@st.composite
def _transactions(draw: st.DrawFn, scope: Scope, signers: list[Signer]) -> Transaction:
    to = draw(st.sampled_from([scope.contracts[0]] * 12 + [None, *scope.addresses]))
    base_fee = fee_terms(scope.fork).min_base_fee
    caps = [None] * 8 + [10**15] * 4 + [base_fee, DEFAULT_GAS_TIP, DEFAULT_GAS_TIP - 1]
    authority = Signer("authority", key=cast.AUTHORITY_KEY, balance=0)
    delegation = Authorization(authority, draw(st.sampled_from(scope.addresses)))
    kinds: list[Mapping[str, Any]] = [{}, {"access_list": {scope.contracts[1]: [0]}}]
    kinds += [{"tip": draw(_tips)}] + [{"authorizations": [delegation]}] * (to is not None)
    if scope.fork.delegates_fees or not draw(st.integers(0, 4)):
        kinds += [{"payer": draw(st.sampled_from(signers)), "tip": draw(_tips)}] * 3
    return Transaction(
        draw(st.sampled_from([signers[0], *signers])),
        to,
        draw(data_for(scope, to)),
        value=draw(st.sampled_from([0, 0, 1, 4])),
        gas=draw(st.sampled_from([1_000_000, 1_000_000, 1_700_000, 100_000])),
        price=draw(st.sampled_from(caps)),
        **draw(st.sampled_from(kinds)),
    )


@st.composite
def _decrees(
    draw: st.DrawFn, scope: Scope, signers: list[Signer], is_real: bool
) -> list[Transaction]:
    """What the council and the adapter do through their managers."""
    who = draw(st.sampled_from([*signers * 3, *scope.contracts, cast.BYSTANDER, _validator(3)]))
    method = draw(st.sampled_from([*_DECREES, "mint"]))
    if method == "mint":
        data = calldata("mint(address,uint256)", who, draw(st.sampled_from([1, 0, 10**20])))
        return [Transaction(_validator(0), _MOVED["nativeCoinAdapter"], data)]
    name = f"propose{_DECREES[method]}" if is_real else method
    return [Transaction(_validator(0), _MOVED["govCouncil"], calldata(f"{name}(address)", who))]


@st.composite
def _registry_calls(draw: st.DrawFn, is_real: bool) -> list[Transaction]:
    """A new tip, or other validators."""
    tip, other = draw(st.none() | _tips), _validator(draw(st.integers(_ALWAYS, 8)))
    joins = draw(st.booleans())
    if not is_real:
        listed = [*map(_validator, range(_ALWAYS)), *[other] * joins]
        numbers = [int.from_bytes(each.address) for each in listed]
        written = {**slots.array_storage(slots.CANDIDATES, numbers), **other.key_slots}
        pairs = (written if tip is None else {slots.GAS_TIP: tip}).items()
        data = b"".join(word.to_bytes(32) for pair in pairs for word in pair)
        return [Transaction(_validator(0), _REGISTRY, data)]
    change = "Add" if joins else "Remove"
    proposal = calldata(f"propose{change}Member(address,uint32)", other, 2)
    proposal = proposal if tip is None else calldata("proposeGasTip(uint256)", tip)
    calls = [
        Transaction(_validator(0), _REGISTRY, proposal),
        # Which number the proposal has depends on the blocks before.
        *(
            Transaction(_validator(1), _REGISTRY, calldata("approveProposal(uint256)", at))
            for at in (1, 2)
        ),
    ]
    joining = calldata(
        "configureValidator(address,bytes,bytes)", other, other.bls_key, other.possession
    )
    return calls + [Transaction(other, _REGISTRY, joining)] * (joins and tip is None)
