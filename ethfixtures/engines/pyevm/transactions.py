"""State tests and transaction tests on py-evm, which decodes and validates for itself."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from eth.vm.execution_context import ExecutionContext
from eth.vm.forks.cancun import constants as cancun
from eth.vm.forks.cancun.state import get_total_blob_gas
from eth.vm.forks.prague import constants as prague
from eth.vm.spoof import SpoofTransaction
from eth_utils.exceptions import ValidationError

from ethfixtures.chain.validity import told, unsigned_faults
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.protocol import Execution, Judgement
from ethfixtures.engines.pyevm.machines import described, is_refusal, machine
from ethfixtures.engines.pyevm.recursion import deep_recursion
from ethfixtures.engines.pyevm.storage import Store
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.fork import Fork
from ethfixtures.models.account import Allocation
from ethfixtures.wire.receipt import Log
from ethfixtures.wire.signing import sign_transaction
from ethfixtures.wire.transaction import LEGACY, encode_transaction

_ANY_KEY = (1).to_bytes(32)
_MAX_BLOB_GAS = {"Cancun": cancun.MAX_BLOB_GAS_PER_BLOCK, "Prague": prague.MAX_BLOB_GAS_PER_BLOCK}


def executor(accounts: Allocation) -> Callable[[StateCase], Execution]:
    store = Store()
    return partial(_execute, store, store.fill(accounts))


@deep_recursion()
def _execute(before: Store, root: bytes, case: StateCase) -> Execution:
    vm, store = machine(case.fork.name), Store(before)
    state = vm.get_state_class()(store, _context(case.block), root)
    try:
        transaction = _decode(vm, case)
        _require_room(vm, transaction, case)
        state.lock_changes()
        computation = state.apply_transaction(transaction)
    except Exception as error:
        if not is_refusal(error):
            raise
        return Execution(world=before.world(root), rejected=True, error=described(error))
    state.persist()
    return Execution(
        world=store.world(bytes(state.state_root)),
        logs=tuple(
            Log(address, tuple(topic.to_bytes(32) for topic in topics), bytes(data))
            for address, topics, data in computation.get_log_entries()
        ),
        gas_used=vm.finalize_gas_used(transaction, computation),
        output=bytes(computation.output),
        error=described(computation.error) if computation.is_error else "",
    )


def staged_call(case: StateCase) -> Callable[[], object]:
    vm, store = machine(case.fork.name), Store()
    state = vm.get_state_class()(store, _context(case.block), store.fill(case.pre))
    transaction, runner = _decode(vm, case), state.get_transaction_executor()
    message = runner.build_evm_message(transaction)
    message.gas = transaction.gas
    return deep_recursion()(partial(runner.build_computation, message, transaction))


def _context(block: BlockEnvironment) -> Any:
    random = block.random
    return ExecutionContext(
        coinbase=block.coinbase,
        timestamp=block.timestamp,
        block_number=block.number,
        # Which of the two opcode 0x44 reads depends on py-evm's fork, not on the block.
        difficulty=block.difficulty if random is None else random,
        mix_hash=(block.difficulty if random is None else random).to_bytes(32),
        gas_limit=block.gas_limit,
        prev_hashes=map(block.block_hash, range(block.number - 1, -1, -1)),
        chain_id=block.chain_id,
        base_fee_per_gas=block.base_fee,
        excess_blob_gas=block.excess_blob_gas,
    )


def _decode(vm: Any, case: StateCase) -> Any:
    decode = vm.get_transaction_builder().decode
    if case.encoded:
        return decode(case.encoded)
    # py-evm runs only signed transactions, and the fixture may name a sender without its key.
    fields = case.transaction
    if faults := unsigned_faults(fields, case.block.chain_id):
        raise ValidationError(told(faults))
    unsigned = fields.replace(chain_id=None) if fields.type == LEGACY else fields
    signed = decode(encode_transaction(sign_transaction(unsigned, _ANY_KEY)))
    return SpoofTransaction(signed, sender=case.sender)


def _require_room(vm: Any, transaction: Any, case: StateCase) -> None:
    """The two rules that py-evm applies to the block around the transaction."""
    empty_block = SimpleNamespace(gas_used=0, gas_limit=case.block.gas_limit)
    vm.validate_transaction_against_header(vm, empty_block, transaction)
    if get_total_blob_gas(transaction) > _MAX_BLOB_GAS.get(case.fork.name, 0):
        raise ValidationError("the transaction has more blobs than a block may hold")


@deep_recursion()
def judge_transaction(raw: bytes, fork: Fork) -> Judgement:
    try:
        transaction = machine(fork.name).get_transaction_builder().decode(raw)
        transaction.validate()
        sender = transaction.sender
    except Exception as error:
        if not is_refusal(error):
            raise
        return Judgement(rejected=True, error=described(error))
    return Judgement(
        hash=bytes(transaction.hash), sender=sender, intrinsic_gas=transaction.intrinsic_gas
    )
