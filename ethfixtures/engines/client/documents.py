"""The JSON of the tests that a client is given. It lacks all that the client need not know."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
from attrs import evolve

from ethfixtures.chain.validity import signature_faults
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client.runner import Question
from ethfixtures.engines.standard import published
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.fork import Fork
from ethfixtures.models.authority import Authorization
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.converter import unstructure
from ethfixtures.models.engine import EngineTest
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.state import Expectation, Indexes, StateTest
from ethfixtures.models.text import dumps
from ethfixtures.wire.decoding import DecodeError, decode_item
from ethfixtures.wire.encoding import encode_bytes

ChainTest = BlockchainTest | EngineTest
Named = tuple[str, Question[StateCase]]

NO_HASH = Hash32(bytes(32))
IGNORES_SIGNATURES = "the client takes a sender on trust, and this case is about its signature"

_LIST = 0xC0


def by_test(questions: Mapping[str, Question[StateCase]]) -> Iterator[list[Named]]:
    """The cases that can share one test, and so have its pre-state read once."""

    def shared(named: Named) -> object:
        case = named[1].subject
        return id(case.test), id(case.config), case.sender

    return (list(group) for _, group in groupby(questions.items(), shared))


def state_document(questions: Sequence[Question[StateCase]]) -> dict[str, Any]:
    """With no exception and a logs hash of zero, a client has to state what it found."""
    case = questions[0].subject
    test, template = case.test, case.test.transaction
    data: dict[int, int] = {}  # Where each item that is used now stands.
    gas: dict[int, int] = {}
    value: dict[int, int] = {}
    post: dict[str, tuple[Expectation, ...]] = {}
    for each, fork, root in questions:
        old = each.expectation.indexes
        indexes = Indexes(
            data.setdefault(old.data, len(data)),
            gas.setdefault(old.gas, len(gas)),
            value.setdefault(old.value, len(value)),
        )
        expectation = Expectation(
            state_root=Hash32(root or each.expectation.state_root),
            logs_hash=NO_HASH,
            transaction_bytes=each.encoded or None,
            indexes=indexes,
        )
        post[fork] = (*post.get(fork, ()), expectation)
    accesses, authorizations = template.access_lists, template.authorizations
    # Clients read the sender from the fields, and geth an authorization's parity only as `v`.
    template = evolve(
        template,
        data=tuple([template.data[at] for at in data]),
        gas_limit=tuple([template.gas_limit[at] for at in gas]),
        value=tuple([template.value[at] for at in value]),
        access_lists=tuple([accesses[at] for at in data]) if accesses else None,
        authorizations=authorizations and tuple(map(_with_v, authorizations)),
        sender=Address(case.sender) if case.sender else template.sender,
    )
    document: dict[str, Any] = unstructure(
        StateTest(env=test.env, pre=test.pre, transaction=template, post=post, config=case.config)
    )
    if test.unchecked and any(published(each.subject.fork) is None for each in questions):
        original = with_unknown_keys(test)
        for part in ("env", "transaction"):
            document[part] = original.get(part, {}) | document[part]
    return document


def _with_v(authorization: Authorization) -> Authorization:
    return evolve(authorization, v=authorization.v or authorization.y_parity or 0)


def with_unknown_keys(test: StateTest | ChainTest) -> dict[str, Any]:
    """A fork that is new to us may bring keys that mean something to the client."""
    origin = test.origin and test.origin._replace(place="member")
    document: dict[str, Any] = msgspec.json.decode(dumps(evolve(test, name="test", origin=origin)))
    found: dict[str, Any] = document["test"]
    return found


def head_root(test: ChainTest) -> Hash32:
    """The state root in the header of the block that the test names as its head."""
    if isinstance(test, BlockchainTest):
        roots = {each.header.hash: each.header.state_root for each in test.blocks if each.header}
    else:
        payloads = (each.params.payload for each in test.payloads)
        roots = {each.block_hash: each.state_root for each in payloads}
    if test.genesis is not None:
        roots[test.genesis.hash] = test.genesis.state_root
    return roots.get(test.last_block_hash, NO_HASH)


def list_item(raw: bytes) -> bytes | None:
    """A transaction as it stands in an RLP list, unless its bytes would spill over the next."""
    if raw[:1] < bytes([_LIST]):
        return encode_bytes(raw)
    try:
        decode_item(raw)
    except DecodeError:
        return None
    return raw


def is_missigned(case: StateCase) -> bool:
    """Whether only a client that reads `txbytes` could find what is wrong with the case."""
    if case.undecodable or case.sender is None:
        return True
    faults = signature_faults(case.transaction, case.sender, case.fork, case.block.chain_id)
    return bool(case.encoded and faults and case.transaction.type in case.fork.transaction_types)


def recent_hashes(block: BlockEnvironment) -> dict[str, str]:
    """What BLOCKHASH can give. EELS reads the numbers as hexadecimal whatever they look like."""
    numbers = range(max(block.number - 256, 0), block.number)
    return {hex(number): f"0x{block.block_hash(number).hex()}" for number in numbers}


def has_own_blobs(fork: Fork) -> bool:
    """Whether its blob schedule is not the one that its name stands for."""
    named = published(fork)
    return named is not None and named.blobs != fork.blobs
