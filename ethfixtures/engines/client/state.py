"""A state test's case on a client.

The client is told to expect no exception and a logs hash of zero. It then has to state what it
found: a rejection, or its logs hash. So no verdict rests on its word that all was well.
"""

import re

from attrs import evolve

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client.answers import Answer, dumped_accounts, unhexed
from ethfixtures.engines.client.program import Program, under_known_name
from ethfixtures.engines.errors import ClientError
from ethfixtures.engines.protocol import Execution, RootedWorld
from ethfixtures.models.authority import Authorization
from ethfixtures.models.converter import unstructure
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.state import Expectation, TransactionTemplate
from ethfixtures.wire.hashing import EMPTY_LIST_HASH

_REJECTED = "unexpected error: "
_LOGS = re.compile(r"logs hash mismatch: got (?:0x)?([0-9a-f]{64})")


def execute(program: Program, case: StateCase) -> Execution:
    expected = case.expectation.state_root or bytes(32)
    fork, answer = under_known_name(
        case.fork.name,
        lambda name: program.ask("statetest", _question(case, name, expected), tracer=case.tracer),
    )
    if answer.root is None:
        raise ClientError(f"the client gave no state root: {answer.error or 'nor any error'}")
    root = unhexed(answer.root)

    def ask_again(*, dump: bool) -> Answer:
        return program.ask("statetest", _question(case, fork, root), dump=dump)

    world = RootedWorld(root, lambda: dumped_accounts(ask_again(dump=True).state, root))
    if not answer.passed and (error := answer.error or "").startswith(_REJECTED):
        reason = error.removeprefix(_REJECTED)
        return Execution(world=world, rejected=True, error=reason, bare_logs_hash=EMPTY_LIST_HASH)
    # It looks at the logs only once the root is as it was told.
    logs_hash = _logs_hash(answer if root == expected else ask_again(dump=False))
    return Execution(world=world, bare_logs_hash=logs_hash)


def _logs_hash(answer: Answer) -> bytes:
    if answer.passed:
        raise ClientError("the client passed a wrong logs hash, so its passes prove nothing")
    if found := _LOGS.search(answer.error or ""):
        return unhexed(found[1])
    raise ClientError(f"the client told of neither a rejection nor its logs: {answer.error}")


def _question(case: StateCase, fork: str, root: bytes) -> object:
    expectation = Expectation(
        state_root=Hash32(root), logs_hash=Hash32(bytes(32)), transaction_bytes=case.encoded or None
    )
    post, variant = {fork: (expectation,)}, _sole_variant(case)
    test = evolve(case.test, transaction=variant, post=post, config=case.config, info={})
    return unstructure(test)


def _sole_variant(case: StateCase) -> TransactionTemplate:
    """geth reads the sender from the fields, and an authorization's parity only as `v`."""
    template, indexes = case.test.transaction, case.expectation.indexes
    accesses, authorizations = template.access_lists, template.authorizations
    return evolve(
        template,
        data=(template.data[indexes.data],),
        gas_limit=(template.gas_limit[indexes.gas],),
        value=(template.value[indexes.value],),
        access_lists=(accesses[indexes.data],) if accesses else None,
        authorizations=authorizations and tuple(map(_with_v, authorizations)),
        sender=Address(case.sender) if case.sender else template.sender,
    )


def _with_v(authorization: Authorization) -> Authorization:
    return evolve(authorization, v=authorization.v or authorization.y_parity or 0)
