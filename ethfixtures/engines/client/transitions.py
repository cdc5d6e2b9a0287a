"""State tests and blocks on a `t8n` tool. It is told no expected value, so it can echo none."""

from collections.abc import Sequence
from functools import partial

from attrs import frozen

from ethfixtures.chain import system
from ethfixtures.chain.body import identify_senders, receipts_root
from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.executor import Executed
from ethfixtures.chain.faults import Fault
from ethfixtures.engines.builtin.chain import BuiltInChain
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Import
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.adapters.transition import NO_REWARD, Call, Sent, Tool, Transition
from ethfixtures.engines.client.wording import Wording
from ethfixtures.engines.errors import ClientError, UnsupportedCaseError
from ethfixtures.engines.protocol import Execution, RootedWorld, world_of
from ethfixtures.engines.standard import StandIn
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models import transition as model
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.converter import unstructure
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.database import Database, replacement
from ethfixtures.wire.access_list import access_list_hash, decode_access_list
from ethfixtures.wire.block import Block
from ethfixtures.wire.header import Header
from ethfixtures.wire.receipt import Log, Receipt, bloom, logs_hash
from ethfixtures.wire.signing import is_secret_key, sign_transaction
from ethfixtures.wire.transaction import LEGACY, encode_transaction

_IDLE_QUEUE = Account(nonce=1, code=b"\x00")
_GUESSED = {  # The rules of a block that a new fork is apt to change.
    Rejection.INCORRECT_BLOCK_FORMAT,
    Rejection.INCORRECT_EXCESS_BLOB_GAS,
    Rejection.BLOB_GAS_USED_ABOVE_LIMIT,
    Rejection.BLOCK_ACCESS_LIST_GAS_LIMIT_EXCEEDED,
    Rejection.EXTRA_DATA_TOO_BIG,
    Rejection.INVALID_BASEFEE_PER_GAS,
    Rejection.INVALID_DIFFICULTY,
    Rejection.INVALID_GASLIMIT,
    Rejection.RLP_BLOCK_LIMIT_EXCEEDED,
    Rejection.RLP_STRUCTURES_ENCODING,
}
_SYSTEM_CALLS = "the client's t8n calls the system contracts, which this state test uses"


@frozen
class Transitions:
    tool: Tool
    wording: Wording

    def execute(self, case: StateCase) -> Execution:
        dialect, tracer = self.tool.dialect, case.tracer
        if not dialect.reads_rlp and documents.is_missigned(case):
            raise UnsupportedCaseError(documents.IGNORES_SIGNATURES)
        queues = {} if dialect.lone_transaction else _stand_in_queues(case)
        call = Call(
            case.fork,
            {**case.pre, **queues},
            case.block,
            [Sent(_signed(case) if dialect.reads_rlp else b"", case.transaction, case.sender)],
            dialect.lone_transaction or NO_REWARD,
            {},
            tracer,
        )
        result, accounts = self._run(call, case.fork.name)
        world = RootedWorld(result.state_root, partial(_held_to, result.state_root, accounts))
        if queues:
            rest = {at: each for at, each in world.accounts().items() if at not in queues}
            world = RootedWorld(world_of(rest).root, rest.copy)
        if result.rejected:
            return self.wording.rejection(result.rejected[0].error, world)
        if len(result.receipts) != 1:
            raise ClientError("the client gave neither a receipt nor a rejection")
        [receipt] = result.receipts
        logs = _logs(receipt)
        if logs_hash(logs) != result.logs_hash:  # Its receipts leave the logs out.
            return Execution(world=world, bare_logs_hash=result.logs_hash)
        error = "its receipt says so" if receipt.status is False else ""
        gas_used = receipt.cumulative_gas_used or result.gas_used
        return Execution(world=world, logs=logs, gas_used=gas_used, error=error)

    def execute_block(
        self,
        database: Database,
        block: Block,
        environment: BlockEnvironment,
        fork: Fork,
        schedule: Schedule,
        tracer: Tracer | None,
    ) -> Executed:
        """Have the tool run the block, and commit the accounts that it gives."""
        if fork.consensus is Consensus.WBFT:
            raise UnsupportedCaseError("t8n knows nothing of WBFT")
        before = database.accounts()
        call = self._block_call(before, block, environment, fork, tracer)
        is_dao = block.header.number == schedule.dao_block
        name = f"{fork.name}ToDaoAt{schedule.dao_block}" if is_dao else fork.name
        rules_in = self.wording.rules_in_block
        try:
            result, after = self._run(call, name)
        except ClientError as error:  # geth exits where others give `blockException`.
            if reasons := rules_in(str(error)):
                return Executed([Fault(reasons, str(error))])
            raise
        for each in result.rejected[:1]:
            fault = Fault(rules_in(each.error), f"is invalid: {each.error}", each.index)
            return Executed([fault], _receipts(result, block)[: each.index])
        if text := result.block_exception:
            return Executed([Fault(rules_in(text), text)], _receipts(result, block))
        executed = _executed(result, block, fork)
        changed = [at for at in {*before, *after} if before.get(at) != after.get(at)]
        root = database.commit([replacement(at, after.get(at)) for at in changed])
        _require_same("state root", root, result.state_root)
        return executed

    def _block_call(
        self,
        accounts: Allocation,
        block: Block,
        environment: BlockEnvironment,
        fork: Fork,
        tracer: Tracer | None,
    ) -> Call:
        dialect, header = self.tool.dialect, block.header
        senders: Sequence[bytes | None] = [None] * len(block.transactions)
        if not dialect.reads_rlp:
            senders, faults = identify_senders(block, fork, environment.chain_id)
            blamed = (block.transactions[each.transaction or 0] for each in faults)
            if any(each.type in fork.transaction_types for each in blamed):
                raise UnsupportedCaseError(documents.IGNORES_SIGNATURES)
        env: dict[str, object] = {}
        if fork.has_beacon_root and header.parent_beacon_block_root:
            env["parentBeaconBlockRoot"] = f"0x{header.parent_beacon_block_root.hex()}"
        if fork.has_withdrawals:
            env["withdrawals"] = [
                unstructure(
                    model.TransitionWithdrawal(
                        each.index, each.validator_index, Address(each.address), each.amount
                    )
                )
                for each in block.withdrawals or ()
            ]
        is_mined = fork.consensus is Consensus.ETHASH
        if is_mined and block.uncles:
            ages = (min(max(header.number - each.number, 0), 8) for each in block.uncles)
            env["ommers"] = [  # An uncle may be invalid, and of any age.
                {"delta": age, "address": f"0x{uncle.coinbase.hex()}"}
                for age, uncle in zip(ages, block.uncles, strict=True)
            ]
        return Call(
            fork,
            accounts,
            environment,
            list(map(Sent, block.raw_transactions, block.transactions, senders)),
            (f"--state.reward={fork.block_reward}",) if is_mined else dialect.unrewarded,
            env,
            tracer,
        )

    def _run(self, call: Call, fork_name: str) -> Transition:
        is_untold = documents.has_own_blobs(call.fork) and not self.tool.dialect.takes_blob_schedule
        if is_untold and (
            call.block.excess_blob_gas or any(tx.fields.blob_hashes for tx in call.transactions)
        ):
            raise UnsupportedCaseError("the client's t8n cannot be told a blob schedule")
        return self.wording.under_known_name(fork_name, partial(self.tool, call))


class TransitionChain(BuiltInChain):
    """`t8n` sees no header, so the rules of headers, uncles and fork choice stay ours."""

    def __init__(self, genesis: Header, database: Database, settings: ChainSettings) -> None:
        super().__init__(genesis, database, settings)
        forks = (each.fork for each in settings.schedule.activations)
        self._unknown = [fork.name for fork in forks if isinstance(fork, StandIn)]

    def import_block(self, encoded: bytes, tracer: Tracer | None) -> Import:
        outcome = super().import_block(encoded, tracer)
        if self._unknown and outcome.reasons & _GUESSED:
            raise UnsupportedCaseError(f"t8n judges no header, and {self._unknown[-1]} is unknown")
        return outcome


def _signed(case: StateCase) -> bytes:
    key, transaction = case.test.transaction.secret_key, case.transaction
    if case.encoded:
        return case.encoded
    if not key or not is_secret_key(key):
        raise UnsupportedCaseError("t8n needs a signed transaction, and the test has no key")
    if transaction.type == LEGACY and not case.fork.has_replay_protection:
        transaction = transaction.replace(chain_id=None)
    return encode_transaction(sign_transaction(transaction, key))


def _stand_in_queues(case: StateCase) -> Allocation:
    """A tool that always runs a whole block needs request contracts, which state tests lack."""
    fork, tx = case.fork, case.transaction
    queues = list(map(Address, system.queues(fork)))
    opening = [system.BEACON_ROOTS] * fork.has_beacon_root
    opening += [system.HISTORY] * fork.stores_block_hashes
    places = [tx.to or b"", tx.data, *(each.address for each in tx.authorizations)]
    places += [each.code for each in case.pre.values()]
    is_used = any(queue.lstrip(b"\0") in place for queue in queues for place in places)
    if is_used or any(address in case.pre for address in (*queues, *opening)):
        raise UnsupportedCaseError(_SYSTEM_CALLS)
    return dict.fromkeys(queues, _IDLE_QUEUE)


def _held_to(root: bytes, accounts: Allocation) -> Allocation:
    _require_same("state root", world_of(accounts).root, root)
    return accounts


def _logs(receipt: model.TransitionReceipt) -> tuple[Log, ...]:
    return tuple(Log(each.address, each.topics, each.data) for each in receipt.logs or ())


def _receipts(result: model.TransitionResult, block: Block) -> list[Receipt]:
    return [
        Receipt(
            type=transaction.type,
            succeeded=receipt.status is not False,
            cumulative_gas_used=receipt.cumulative_gas_used or 0,
            logs=_logs(receipt),
            state_root=receipt.root or None,
        )
        for transaction, receipt in zip(block.transactions, result.receipts, strict=False)
    ]


def _executed(result: model.TransitionResult, block: Block, fork: Fork) -> Executed:
    """A header's hashes are worked out from these parts, so each must be the tool's own too."""
    _require_same("count of receipts", len(block.transactions), len(result.receipts))
    receipts = _receipts(result, block)
    _require_same("receipts root", receipts_root(receipts), result.receipts_root)
    _require_same("bloom", bloom([log for each in receipts for log in each.logs]), result.bloom)
    requests, listed = result.requests or (), None
    if fork.has_requests:
        _require_same("requests hash", system.requests_hash(requests), result.requests_hash)
    if fork.has_block_access_list:
        if result.block_access_list is None:
            raise UnsupportedCaseError("the client's t8n gives no block access list as RLP")
        listed = decode_access_list(result.block_access_list)
        _require_same("access list hash", access_list_hash(listed), result.block_access_list_hash)
    return Executed((), receipts, result.gas_used, requests, listed)


def _require_same(what: str, due: object, stated: object) -> None:
    if due != stated:
        raise ClientError(f"the client's {what} does not follow from the rest of its answer")
