"""geth's `evm`, go-stablenet's, and whatever else speaks their commands."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, ClassVar, NamedTuple

from attrs import evolve
from msgspec import Meta, Struct

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.documents import ChainTest
from ethfixtures.engines.client.process import ClientProcess, Reply, decoded, unhexed
from ethfixtures.engines.client.program import Words
from ethfixtures.engines.client.runner import Answer, Manner, Question, Runner, Subject, written
from ethfixtures.engines.client.traces import TraceReader
from ethfixtures.engines.errors import ClientError
from ethfixtures.engines.protocol import world_of
from ethfixtures.engines.standard import has_new_fields
from ethfixtures.models.account import Account, Allocation
from ethfixtures.models.blockchain import BlockchainTest, FixtureBlock
from ethfixtures.models.converter import unstructure
from ethfixtures.models.primitives import Address
from ethfixtures.wire.encoding import encode_list

_Hash = Annotated[str, Meta(pattern="^(0x)?[0-9a-fA-F]{64}$")]
_REJECTED = "unexpected error: "
_LOGS = re.compile(r"logs hash mismatch: got (?:0x)?([0-9a-f]{64})")
_NO_RESULTS = b"null\n"


class _Account(Struct):
    balance: str = "0"
    nonce: int = 0
    code: str = ""
    storage: dict[str, str] = {}
    extra: int | str = 0


class _Dump(Struct):
    root: _Hash
    accounts: dict[str, _Account] | None = None


class _Refusal(Struct):
    index: int
    error: str = ""


class _Result(Struct, rename={"passed": "pass", "root": "stateRoot"}):
    name: str
    passed: bool
    fork: str | None = None
    root: _Hash | None = None
    error: str | None = None
    state: _Dump | None = None
    rejections: list[_Refusal] | None = None


class _Check(Struct, rename="camel"):
    error: str | None = None
    address: str | None = None
    hash: _Hash | None = None
    intrinsic_gas: str = "0"


class _Command(Runner[Subject]):
    name: ClassVar[str]
    is_older: ClassVar[bool] = False  # Its flags go before the command, as go-stablenet's do.
    traces = dumps = True

    @property
    def streams(self) -> bool:
        return True

    def command(self, question: Question[Subject], manner: Manner) -> Words:
        flags = ["--dump"] if manner.dump else []
        if manner.tracer:
            flags += ["--json" if self.is_older else "--trace", "--noreturndata=false"]
            flags += ["--nomemory=false"] if manner.tracer.wants_memory else []
        if self.is_older:
            return self.program.command(self.name, before=flags)
        return self.program.command(self.name, *flags)


class StateTests(_Command[StateCase]):
    name = "statetest"

    def write(self, questions: Mapping[str, Question[StateCase]], folder: Path) -> Sequence[str]:
        tests = {
            group[0][0]: documents.state_document([question for _, question in group])
            for group in documents.by_test(questions)
        }
        return [written(folder / "tests.json", tests)]

    def read(
        self, questions: Mapping[str, Question[StateCase]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        """A result has no index, but those of one test and fork come in order."""
        waiting: dict[tuple[str, str | None], list[str]] = {}
        for group in documents.by_test(questions):
            for name, question in reversed(group):
                waiting.setdefault((group[0][0], question.fork), []).append(name)
        answers = {}
        for result in _results(reply, questions):
            names = waiting.get((result.name, result.fork or questions[result.name].fork))
            if not names:
                raise ClientError(f"the client answered for {result.fork}, another fork")
            answers[names.pop()] = _state_answer(result)
        return answers


class OlderStateTests(StateTests):
    is_older = True


def _results(reply: Reply, questions: Mapping[str, object]) -> list[_Result]:
    results = decoded(reply.output, list[_Result])
    if len(results) != len(questions):
        raise ClientError(f"the client gave {len(results)} results for {len(questions)}")
    for result in results:
        if result.name not in questions:
            raise ClientError(f"the client answered for {result.name!r}, another test")
    return results


def _state_answer(result: _Result) -> Answer:
    error = result.error or ""
    if result.root is None:
        return Answer(failure=error or "nor any error")
    if result.passed:
        raise ClientError("the client passed a wrong logs hash, so its passes prove nothing")
    root, accounts = unhexed(result.root), _reader(result.state)
    if error.startswith(_REJECTED):
        return Answer(root, rejection=error.removeprefix(_REJECTED), accounts=accounts)
    # It looks at the logs only once the root is as it was told.
    logs = _LOGS.search(error)
    return Answer(root, logs and unhexed(logs[1]), failure=error, accounts=accounts)


class BlockTests(_Command[ChainTest]):
    name = "blocktest"

    @cached_property
    def _skips_in_silence(self) -> bool:
        """geth says nothing of a file that it cannot read. A file of no tests then shows that."""
        with TemporaryDirectory(prefix="ethfixtures-") as folder:
            process = ClientProcess(self.program.command(self.name), self.program.timeout)
            process.send(written(Path(folder, "end.json"), {}))
            return process.finish().output == _NO_RESULTS

    def write(self, questions: Mapping[str, Question[ChainTest]], folder: Path) -> Sequence[str]:
        tests = {name: _chain_document(each.subject, each.fork) for name, each in questions.items()}
        is_marked = self.streams and self._skips_in_silence
        ending = [written(folder / "end.json", {})] if is_marked else []
        return [written(folder / "tests.json", tests), *ending]

    def receive(self, process: ClientProcess, listener: TraceReader | None) -> Reply:
        if not (self.streams and self._skips_in_silence):
            return super().receive(process, listener)
        reply = process.answer(listener, _NO_RESULTS)
        if not reply.output:  # It tells why as it exits.
            raise process.finish().failure()
        return reply

    def read(
        self, questions: Mapping[str, Question[ChainTest]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        return {
            result.name: Answer(
                root=unhexed(result.root) if result.root else None,
                failure=None if result.passed else result.error or "a failure, with no reason",
                refusals={each.index: each.error for each in result.rejections or ()},
                accounts=_reader(result.state),
            )
            for result in _results(reply, questions)
        }


class EngineTests(BlockTests):
    name = "enginetest"


class OlderBlockTests(BlockTests):
    """It prints no result, runs tests in order of name, and exits naming the first that fails."""

    is_older = True

    @property
    def streams(self) -> bool:
        return False

    def read(
        self, questions: Mapping[str, Question[ChainTest]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        if reply.code == 0:
            dump = decoded(reply.output, _Dump) if reply.output else None
            return dict.fromkeys(questions, Answer(accounts=_reader(dump)))
        said, answers = b"\n".join(reply.remarks).decode(errors="replace"), {}
        for name in questions if reply.code == 1 else ():
            _, named, error = said.partition(f"test {name}: ")
            answers[name] = Answer(failure=error.strip() if named else None)
            if named:
                return answers
        raise reply.failure()


def _chain_document(test: ChainTest, network: str) -> object:
    """What can be checked without the client, or by the root of its head, is withheld."""
    test = evolve(test, network=network, post_state=None, post_state_hash=None, info={})
    if isinstance(test, BlockchainTest):
        blocks = tuple(FixtureBlock(rlp=each.rlp, header=each.header) for each in test.blocks)
        test = evolve(test, blocks=blocks, genesis_rlp=None)
    else:
        test = evolve(test, pre_hash=None, post_state_diff=None, sync_payloads=None)
        test = evolve(test, sync_payload=None, post_state_hash=documents.head_root(test))
    return documents.with_unknown_keys(test) if has_new_fields(test) else unstructure(test)


def _reader(dump: _Dump | None) -> Callable[[bytes], Allocation] | None:
    return None if dump is None else partial(_accounts, dump)


def _accounts(dump: _Dump, root: bytes) -> Allocation:
    try:
        accounts = {
            Address(unhexed(address)): Account(
                nonce=each.nonce,
                balance=int(each.balance, 0),
                code=unhexed(each.code),
                storage={int(slot, 16): int(value, 16) for slot, value in each.storage.items()},
                extra=int(str(each.extra), 0),
            )
            for address, each in (dump.accounts or {}).items()
        }
    except ValueError as error:
        raise ClientError(f"cannot read the client's dump: {error}") from None
    if world_of(accounts).root != root:
        raise ClientError("the accounts in the client's dump do not have its state root")
    return accounts


class Encoded(NamedTuple):
    """The subject of a transaction test."""

    raw: bytes
    chain_id: int


class Transactions(Runner[Encoded]):
    """`t9n`, which judges each transaction of an RLP list."""

    def shares_a_batch(self, subject: Encoded) -> bool:
        return documents.list_item(subject.raw) is not None

    def command(self, question: Question[Encoded], manner: Manner) -> Words:
        chain = f"--state.chainid={question.subject.chain_id}"
        return self.program.command("t9n", f"--state.fork={question.fork}", chain)

    def write(self, questions: Mapping[str, Question[Encoded]], folder: Path) -> Sequence[str]:
        raws = (each.subject.raw for each in questions.values())
        body = encode_list([documents.list_item(raw) or raw for raw in raws])
        return [f"--input.txs={written(folder / 'txs.rlp', f'0x{body.hex()}')}"]

    def read(
        self, questions: Mapping[str, Question[Encoded]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        name, first = next(iter(questions.items()))
        is_ragged = not self.shares_a_batch(first.subject)
        if reply.code:
            if is_ragged and (words := [line for line in reply.remarks if b"rlp: " in line]):
                return {name: Answer(rejection=words[-1].decode(errors="replace"))}
            raise reply.failure()
        checks = decoded(reply.output, list[_Check] | None) or []  # type: ignore[arg-type]
        if is_ragged and len(checks) > 1:
            return {name: Answer(rejection="rlp: input contains more than one value")}
        if len(checks) != len(questions):
            raise ClientError(f"the client gave {len(checks)} results for {len(questions)}")
        return dict(zip(questions, map(_judgement, checks), strict=True))


def _judgement(check: _Check) -> Answer:
    if check.error:
        return Answer(rejection=check.error)
    sender, digest = unhexed(check.address or ""), unhexed(check.hash or "")
    return Answer(sender=sender, hash=digest, intrinsic_gas=int(check.intrinsic_gas, 0))
