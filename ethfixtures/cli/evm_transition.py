"""What `ethfixtures-evm t8n` and `t9n` do once their flags are read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import click
from attrs import define, evolve, field

from ethfixtures.chain.block import BlockRun
from ethfixtures.chain.intrinsic import LeastGas
from ethfixtures.chain.transition import IncompleteEnvironmentError, MissingHashError, Transition
from ethfixtures.chain.validity import Breaches, identify_sender, lone_faults, told
from ethfixtures.cli import evm_rejections as words
from ethfixtures.cli.evm_inputs import (
    STDIN,
    Sent,
    decoded,
    read_body,
    read_file,
    read_stdin,
    schedule_of,
    transactions_in,
)
from ethfixtures.cli.evm_output import (
    BAD_BLOCK,
    BAD_CONFIG,
    BAD_IO,
    BAD_JSON,
    MISSING_HASH,
    NumberedError,
    go_json,
)
from ethfixtures.evm.counting import OpcodeCounter
from ethfixtures.evm.limits import LimitExceededError
from ethfixtures.evm.trace_lines import CallTraceWriter, TraceFormat, TraceWriter
from ethfixtures.evm.tracing import Tracer, opcode_name
from ethfixtures.forks.fork import GAS_PER_BLOB, Fork
from ethfixtures.forks.opcodes import BUILT_IN
from ethfixtures.models.account import Allocation
from ethfixtures.models.converter import unstructure
from ethfixtures.models.primitives import Address, Hash32
from ethfixtures.models.rejections import Rejection
from ethfixtures.models.transition import (
    RejectedTransaction,
    TransactionCheck,
    TransitionEnvironment,
    TransitionInput,
    TransitionOutput,
)
from ethfixtures.wire.block import encode_transactions
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.transaction import BLOB, Transaction, encode_transaction

_NO_EXCESS = "blob tx used but field env.ExcessBlobGas missing"
_TOO_MANY_BLOBS = Rejection.TYPE_3_TX_MAX_BLOB_GAS_ALLOWANCE_EXCEEDED


@define(kw_only=True)
class TransitionCall:
    inputs: Mapping[str, str]  # A path or `stdin`, for each of alloc, env and txs.
    outputs: Mapping[str, str]  # A path, `stdout`, `stderr` or nothing, for alloc, body and result.
    folder: Path = field(converter=Path)
    fork: str
    chain_id: int
    reward: int
    eip7610: bool | None
    shown: TraceFormat | None  # None for no trace.
    call_frames: bool
    count_file: str
    as_eels: bool
    _counts: list[int] = field(factory=lambda: [0] * 256, init=False)
    _trace_numbers: Iterator[int] = field(factory=count, init=False)

    def run(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self._write(self._output())
        except IncompleteEnvironmentError as error:
            raise NumberedError(BAD_CONFIG, str(error)) from None
        except MissingHashError as error:
            raise NumberedError(MISSING_HASH, str(error)) from None
        except LimitExceededError as error:
            raise NumberedError(BAD_BLOCK, str(error)) from None
        except OSError as error:
            raise NumberedError(BAD_IO, f"failed writing output: {error}") from None

    def _output(self) -> TransitionOutput:
        piped = read_stdin() if STDIN in self.inputs.values() else TransitionInput()
        env = self._input("env", TransitionEnvironment, piped.env)
        if env is None:
            raise NumberedError(BAD_JSON, "failed unmarshalling stdin: env: missing")
        schedule = schedule_of(self.fork, self.chain_id)
        sent = transactions_in(self.inputs["txs"], piped, self.chain_id)
        accounts = self._input("alloc", Allocation, piped.alloc) or {}
        block = Transition(accounts, env, schedule, self.eip7610)
        if self.count_file:
            block.run.system_tracer = OpcodeCounter(self._counts)
        block.open()
        errors = [self._add(block, each) for each in sent]
        rejected = tuple(RejectedTransaction(at, error) for at, error in enumerate(errors) if error)
        is_paid = self.reward > 0 or (self.reward == 0 and not self.as_eels)
        result = block.close(self.reward if is_paid else None)
        exception = next((words.block_words(it.reasons, str(it)) for it in block.run.faults), None)
        if exception and not self.as_eels:
            raise NumberedError(BAD_BLOCK, f"failed to process post-execution: {exception}")
        return TransitionOutput(
            alloc=block.run.state.database.accounts() if self.outputs["alloc"] else None,
            body=encode_transactions([each.encoded for each in block.included]),
            result=evolve(result, rejected=rejected, block_exception=exception),
        )

    def _input(self, name: str, model: Any, piped: Any) -> Any:
        return piped if self.inputs[name] == STDIN else read_file(model, self.inputs[name], name)

    def _add(self, block: Transition, tx: Sent) -> str:
        """Why the transaction is left out. Empty if it is not."""
        if isinstance(tx, str):
            return tx
        run, fork = block.run, block.run.fork
        if tx.type == BLOB and fork.blobs and block.env.excess_blob_gas is None:
            return _NO_EXCESS
        sender, faults = identify_sender(tx, fork, self.chain_id)
        lone = lone_faults(tx, sender, fork)
        if fork.blobs and len(tx.blob_hashes) > run.room.blobs:
            lone[_TOO_MANY_BLOBS] = ""
        if faults or sender is None or words.first_broken(words.BEFORE_RUNNING, lone):
            faults |= lone  # geth starts no trace for these.
        else:
            with self._tracer(tx) as tracer:
                faults = block.add(tx, sender, tracer)
        if not faults:
            return ""
        figures = _figures_in(run, tx, sender or bytes(20))
        return _worded(words.IN_A_BLOCK, faults, tx, sender, fork, self.chain_id, **figures)

    @contextmanager
    def _tracer(self, tx: Transaction) -> Iterator[Tracer | None]:
        def counted(tracer: Tracer | None) -> Tracer | None:
            return OpcodeCounter(self._counts, tracer) if self.count_file else tracer

        if self.shown is None:
            yield counted(None)
            return
        name = f"trace-{next(self._trace_numbers)}-0x{keccak(encode_transaction(tx)).hex()}.jsonl"
        writer = CallTraceWriter if self.call_frames else TraceWriter
        with (self.folder / name).open("w") as file:
            yield counted(writer(file.write, self.shown))

    def _write(self, output: TransitionOutput) -> None:
        if self.count_file:
            counts = {_count_name(byte): n for byte, n in enumerate(self._counts) if n}
            (self.folder / self.count_file).write_bytes(go_json(dict(sorted(counts.items())), 1))
        streams: dict[str, dict[str, object]] = {"stdout": {}, "stderr": {}}
        for name, part in unstructure(output).items():
            if (place := self.outputs[name]) in streams:
                streams[place][name] = part
            elif place:
                (self.folder / place).write_bytes(go_json(part, 1))
        for place, parts in streams.items():
            if parts:
                click.echo(go_json(parts), err=place == "stderr")


def _count_name(byte: int) -> str:
    """execution-specs reads `0xef`, but not geth's names for bytes that no fork defines."""
    name = opcode_name(byte)
    return name if name in BUILT_IN or name == "INVALID" else f"{byte:#x}"


def check_transactions(path: str, fork_name: str, chain_id: int) -> None:
    """`t9n`. As in geth, a transition between forks stands for the first."""
    fork = schedule_of(fork_name, chain_id).fork_at(0, 0)
    if path != STDIN and not path.endswith(".rlp"):
        raise NumberedError(BAD_IO, "only rlp supported")
    body = read_stdin().body if path == STDIN else read_body(path)
    checks = [unstructure(_checked(each, fork, chain_id)) for each in decoded(body or b"")]
    click.echo(go_json(checks or None))


def _checked(tx: Sent, fork: Fork, chain_id: int) -> TransactionCheck:
    if isinstance(tx, str):
        return TransactionCheck(error=tx)
    sender, faults = identify_sender(tx, fork, chain_id)
    faults |= lone_faults(tx, sender, fork)
    error = _worded(words.ALONE, faults, tx, sender, fork, chain_id) if faults else None
    check = TransactionCheck(error=error, hash=Hash32(keccak(encode_transaction(tx))))
    if sender is None or words.first_broken(words.BEFORE_SENDER, faults):
        return check
    return evolve(check, sender=Address(sender), intrinsic_gas=LeastGas(tx, sender, fork).intrinsic)


def _worded(
    table: words.Words,
    faults: Breaches,
    tx: Transaction,
    sender: bytes | None,
    fork: Fork,
    chain_id: int,
    **figures: object,
) -> str:
    least, cap = LeastGas(tx, sender, fork), fork.max_execution_gas
    is_unbound = tx.chain_id is None and tx.v < 2  # geth reads a chain out of any other `v`.
    template = words.first_broken(table, faults.keys() - [Rejection.INVALID_CHAINID] * is_unbound)
    if template is None or max(tx.nonce, tx.gas_limit, tx.max_fee_per_gas, tx.v) >> 1024:
        return told(faults)  # The latter have more digits than can be printed.
    if template.startswith("intrinsic") and tx.gas_limit >= least.intrinsic and cap is not None:
        template = words.BEYOND_THE_CAP if tx.gas_limit >= least.floor else words.BELOW_THE_FLOOR
    return template.format(
        tx=tx,
        sender=words.checksummed(sender or bytes(20)),
        fork=fork,
        chain_id=chain_id,
        stated_chain=(tx.v - 35) % 2**64 // 2 if tx.chain_id is None else tx.chain_id,
        least=least,
        size=len(tx.data),
        cap_bits=tx.max_fee_per_gas.bit_length(),
        tip_bits=tx.max_priority_fee_per_gas.bit_length(),
        bad_blob=next((at for at, each in enumerate(tx.blob_hashes) if each[0] != 1), 0),
        **figures,
    )


def _figures_in(run: BlockRun, tx: Transaction, sender: bytes) -> dict[str, object]:
    account, blobs = run.state.account(sender), len(tx.blob_hashes)
    most = run.fork.blobs.max if run.fork.blobs else 0
    fees = tx.gas_limit * tx.max_fee_per_gas + blobs * GAS_PER_BLOB * tx.max_fee_per_blob_gas
    cost = fees + tx.value
    return {
        "nonce": account.nonce,
        "code_size": len(run.state.code(account)),
        "base_fee": run.environment.base_fee,
        "blob_fee": run.environment.blob_fee(run.fork),
        "blob_gas": (most - run.room.blobs + blobs) * GAS_PER_BLOB,
        "max_blob_gas": most * GAS_PER_BLOB,
        "shortfall": "required balance exceeds 256 bits"
        if cost >> 256
        else f"have {account.balance} want {cost}",
    }
