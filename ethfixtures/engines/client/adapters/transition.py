"""One call of `t8n`: accounts, a block and its transactions in; accounts and a result out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from attrs import frozen

from ethfixtures.chain.probe import Probe
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.process import Reply, decoded
from ethfixtures.engines.client.program import Program, Words
from ethfixtures.engines.client.runner import written
from ethfixtures.engines.client.traces import TraceReader
from ethfixtures.engines.errors import ClientError, UnsupportedCaseError
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.models import transition as model
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.authority import AccessEntry
from ethfixtures.models.config import BlobSchedule
from ethfixtures.models.converter import structure, unstructure
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.wire import transaction as wire
from ethfixtures.wire.encoding import encode_list

NO_REWARD = ("--state.reward=-1",)


@frozen(kw_only=True)
class Dialect:
    """Where tools differ. The defaults are geth's."""

    reads_rlp: bool = True  # If not, it takes transactions as JSON, with each sender on trust.
    takes_blob_schedule: bool = False
    lone_transaction: Words | None = None  # The flags that leave out all else that a block does.
    unrewarded: Words = NO_REWARD  # The flags for a block after the Merge.
    tracing: Words = ("--trace", "--trace.returndata")
    tracing_memory: Words = ("--trace.memory",)
    server: Callable[[Program, Words], Reply | None] | None = None  # Quicker than a process a call.


class Sent(NamedTuple):
    """A transaction in both forms."""

    raw: bytes
    fields: wire.Transaction
    sender: bytes | None


class Call(NamedTuple):
    fork: Fork
    accounts: Allocation
    block: BlockEnvironment
    transactions: Sequence[Sent]
    flags: Words
    env: dict[str, Any]  # What a header or a body adds to `block`.
    tracer: Tracer | None


class Transition(NamedTuple):
    result: model.TransitionResult
    accounts: dict[Address, Account]


@frozen
class Tool:
    program: Program
    dialect: Dialect
    command: str  # Empty for a program that is nothing else.

    def __call__(self, call: Call, fork_name: str) -> Transition:
        with TemporaryDirectory(prefix="ethfixtures-") as name:
            folder = Path(name)
            arguments = f"--state.fork={fork_name}", *self._arguments(call, folder)
            server = self.dialect.server
            reply = server and server(self.program, arguments)
            if reply is None or not (folder / "result.json").exists():
                reply = self.program.run(self.program.command(self.command, *arguments))
            if reply.code or not (folder / "result.json").exists():
                raise reply.failure()
            if call.tracer is not None:
                _read_traces(folder, call.tracer)
            return _read(folder)

    def _arguments(self, call: Call, folder: Path) -> list[str]:
        dialect, blobs = self.dialect, call.fork.blobs
        transactions = folder / ("txs.rlp" if dialect.reads_rlp else "txs.json")
        arguments = [
            f"--state.chainid={call.block.chain_id}",
            f"--input.alloc={written(folder / 'pre.json', unstructure(call.accounts, Allocation))}",
            f"--input.env={written(folder / 'env.json', _environment(call))}",
            f"--input.txs={written(transactions, self._transactions(call.transactions))}",
            f"--output.basedir={folder}",
            "--output.alloc=alloc.json",
            "--output.result=result.json",
            *call.flags,
        ]
        if blobs and dialect.takes_blob_schedule and documents.has_own_blobs(call.fork):
            schedule = BlobSchedule(blobs.target, blobs.max, blobs.base_fee_update_fraction)
            path = written(folder / "blobs.json", unstructure(schedule))
            arguments.append(f"--input.blobParams={path}")
        if call.tracer is not None:
            arguments += dialect.tracing + dialect.tracing_memory * call.tracer.wants_memory
        return arguments

    def _transactions(self, transactions: Sequence[Sent]) -> object:
        if not self.dialect.reads_rlp:
            return [unstructure(_spelled(each.fields, each.sender)) for each in transactions]
        items = [documents.list_item(each.raw) for each in transactions]
        if None in items:
            raise UnsupportedCaseError("t8n takes an RLP list, which cannot hold these bytes")
        return f"0x{encode_list(list(filter(None, items))).hex()}"


def _environment(call: Call) -> dict[str, Any]:
    block, fork = call.block, call.fork
    is_merged = fork.consensus is Consensus.BEACON
    environment = model.TransitionEnvironment(
        coinbase=block.coinbase,
        gas_limit=block.gas_limit,
        number=block.number,
        timestamp=block.timestamp,
        random=block.difficulty if is_merged and block.random is None else block.random,
        base_fee=block.base_fee if fork.has_base_fee else None,
        excess_blob_gas=block.excess_blob_gas if fork.blobs else None,
        slot_number=block.slot_number if fork.has_slot_number else None,
        parent_beacon_block_root=documents.NO_HASH if fork.has_beacon_root else None,
        withdrawals=() if fork.has_withdrawals else None,
    )
    document = {**unstructure(environment), "blockHashes": documents.recent_hashes(block)}
    if not is_merged:  # evmone reads it as bytes.
        document["currentDifficulty"] = f"{block.difficulty:#066x}"
    return document | call.env


def _spelled(tx: wire.Transaction, sender: bytes | None) -> model.TransitionTransaction:
    has_tip = tx.type >= wire.DYNAMIC_FEE
    accesses = tuple(AccessEntry(Address(address), keys) for address, keys in tx.access_list)
    authorizations = tuple(
        model.TransitionAuthorization(
            chain_id=each.chain_id,
            address=Address(each.address),
            nonce=each.nonce,
            v=each.y_parity,
            y_parity=each.y_parity,
            r=each.r,
            s=each.s,
        )
        for each in tx.authorizations
    )
    return model.TransitionTransaction(
        type=tx.type,
        chain_id=tx.chain_id,
        nonce=tx.nonce,
        to=None if tx.to is None else Address(tx.to),
        gas_limit=tx.gas_limit,
        gas_price=None if has_tip else tx.max_fee_per_gas,
        max_priority_fee_per_gas=tx.max_priority_fee_per_gas if has_tip else None,
        max_fee_per_gas=tx.max_fee_per_gas if has_tip else None,
        max_fee_per_blob_gas=tx.max_fee_per_blob_gas if tx.type == wire.BLOB else None,
        value=tx.value,
        data=tx.data,
        access_list=None if tx.type == wire.LEGACY else accesses,
        blob_hashes=tuple(map(Hash32, tx.blob_hashes)) if tx.type == wire.BLOB else None,
        authorizations=authorizations if tx.type == wire.SET_CODE else None,
        v=tx.v,
        r=tx.r,
        s=tx.s,
        sender=None if sender is None else Address(sender),
    )


def _read(folder: Path) -> Transition:
    try:
        result = decoded((folder / "result.json").read_bytes(), dict[str, Any])
        alloc = decoded((folder / "alloc.json").read_bytes(), dict[str, Any])
        # EELS has a key of its own for a receipt's root, and spells the access list out.
        for receipt in result.get("receipts") or ():
            receipt["root"] = receipt.pop("post_state", receipt.get("root")) or "0x"
        if not isinstance(result.get("blockAccessList"), str):
            result.pop("blockAccessList", None)
        output, _ = structure(model.TransitionOutput, {"result": result, "alloc": alloc})
    except (ValueError, OSError) as error:
        raise ClientError(f"cannot read the client's answer: {error}") from None
    assert output.result is not None
    accounts = {
        address: Account(each.nonce, each.balance, each.code, each.storage, each.extra)
        for address, each in (output.alloc or {}).items()
    }
    return Transition(output.result, accounts)


def _read_traces(folder: Path, tracer: Tracer) -> None:
    paths = {int(path.name.split("-")[1]): path for path in folder.glob("trace-*-*.jsonl")}
    wanted, target = (
        (tracer.transaction, tracer.tracer) if isinstance(tracer, Probe) else (None, tracer)
    )
    for index in sorted(paths):
        if target is not None and wanted in (None, index):
            reader = TraceReader(target)
            with paths[index].open("rb") as lines:
                for line in lines:
                    reader(line)
            reader.end()
