"""From a block to the Engine API call that carries it, and from an engine test to its blocks."""

from functools import lru_cache

from attrs import evolve

from ethfixtures.chain import payload
from ethfixtures.chain.tree import Insertion
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Consensus
from ethfixtures.forks.names import Own
from ethfixtures.forks.schedule import Schedule
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.engine import (
    EngineTest,
    ExecutionPayload,
    NewPayload,
    PayloadParameters,
    PayloadWithdrawal,
)
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.rejections import Rejection
from ethfixtures.state.scheme import DEFAULT_SCHEME
from ethfixtures.verifiers.claims.headers import spell_out
from ethfixtures.verifiers.filling.errors import FillError
from ethfixtures.verifiers.filling.spelling import exception_name
from ethfixtures.verifiers.formats.chain import schedule_of
from ethfixtures.verifiers.formats.engine import stated_genesis
from ethfixtures.verifiers.options import Options
from ethfixtures.wire.access_list import encode_access_list
from ethfixtures.wire.block import Block, encode_block

# A call holds these parts themselves. A wrong hash of one shows only in the hash of the block.
_HASHED_PARTS = frozenset({Rejection.INVALID_REQUESTS, Rejection.INVALID_BAL_HASH})


@lru_cache(maxsize=128)
def has_engine_api(network: str, own: Own) -> bool:
    schedule = schedule_for(network, None, own)
    return all(each.fork.consensus is Consensus.BEACON for each in schedule.activations)


def new_payload(
    where: str, block: Block | None, insertion: Insertion, schedule: Schedule
) -> NewPayload:
    """A fault in a field that no payload has, such as the difficulty, becomes a wrong hash."""
    if block is None:
        raise FillError(f"{where} does not decode, so no payload can carry it")
    fork = schedule.fork_at(block.header.number, block.header.timestamp)
    params, version = _parameters(block, insertion), payload.new_payload_version(fork)
    call = NewPayload(
        params=params, version=version, forkchoice_version=payload.forkchoice_version(fork)
    )
    if not insertion.faults:
        return call
    reasons = frozenset(reason for each in insertion.faults for reason in each.reasons)
    if error := payload.call_error(params, version, fork):
        call, reasons = evolve(call, error_code=error[0]), error[1].reasons
    elif faults := payload.envelope_faults(params, payload.payload_block(params).header):
        reasons = (reasons & _HASHED_PARTS).union(*(each.reasons for each in faults))
    return evolve(call, validation_error=exception_name(reasons, ""))


def _parameters(block: Block, insertion: Insertion) -> PayloadParameters:
    header, root = block.header, block.header.parent_beacon_block_root
    withdrawals = tuple(
        PayloadWithdrawal(each.index, each.validator_index, Address(each.address), each.amount)
        for each in block.withdrawals or ()
    )
    has_list = header.block_access_list_hash is not None
    body = ExecutionPayload(
        parent_hash=Hash32(header.parent_hash),
        coinbase=Address(header.coinbase),
        state_root=Hash32(header.state_root),
        receipts_root=Hash32(header.receipts_root),
        bloom=header.bloom,
        number=header.number,
        gas_limit=header.gas_limit,
        gas_used=header.gas_used,
        timestamp=header.timestamp,
        extra_data=header.extra_data,
        mix_hash=Hash32(header.mix_hash),
        base_fee=header.base_fee_per_gas or 0,
        blob_gas_used=header.blob_gas_used,
        excess_blob_gas=header.excess_blob_gas,
        block_hash=Hash32(header.hash),
        transactions=block.raw_transactions,
        withdrawals=None if block.withdrawals is None else withdrawals,
        block_access_list=encode_access_list(insertion.access_list or ()) if has_list else None,
        slot_number=header.slot_number,
    )
    blobs = tuple(Hash32(blob) for each in block.transactions for blob in each.blob_hashes)
    return PayloadParameters(
        body,
        None if header.blob_gas_used is None else blobs,
        None if root is None else Hash32(root),
        None if header.requests_hash is None else tuple(insertion.requests),
    )


def blocks_of(test: EngineTest, options: Options) -> BlockchainTest:
    """The same chain as a blockchain test, to be filled again."""
    origin = test.group or test
    if origin.pre is None:
        raise FillError(
            f"the genesis is in pre_alloc/{test.pre_hash}.json: load the test from its folder"
        )
    blocks = []
    for call in test.payloads:
        block = payload.payload_block(call.params)
        is_valid = not call.validation_error and call.error_code is None
        header = spell_out(block.header) if is_valid else None
        blocks.append(
            FixtureBlock(rlp=encode_block(block), header=header, exception=call.validation_error)
        )
    return BlockchainTest(
        test.name,
        test.path,
        network=test.network,
        genesis=spell_out(stated_genesis(origin, schedule_of(test, options), DEFAULT_SCHEME)),
        pre=origin.pre,
        last_block_hash=test.last_block_hash,
        config=test.config,
        blocks=tuple(blocks),
        info=test.info,
    )


def is_wrong_as_a_call(call: NewPayload) -> bool:
    """Whether a payload is refused for how it is sent, whatever its block is."""
    header = payload.payload_block(call.params).header
    return call.error_code is not None or bool(payload.envelope_faults(call.params, header))
