"""`evmone-statetest` and `evmone-blockchaintest`, whose findings are GoogleTest's failures."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import asdict, evolve
from msgspec import Struct

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.documents import ChainTest
from ethfixtures.engines.client.process import Reply, decoded, unhexed
from ethfixtures.engines.client.program import Words
from ethfixtures.engines.client.runner import Answer, Manner, Question, Runner, written
from ethfixtures.models.blockchain import BlockchainTest, DecodedBlock, FixtureBlock
from ethfixtures.models.converter import unstructure
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import blames_signature
from ethfixtures.wire.block import decode_block
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.signing import recover_sender

_REPORT = "report.json"
_ROOT = re.compile(rb'"stateRoot":"(0x[0-9a-f]{64})"')
_REJECTED = re.compile(r"unexpected invalid transaction: (.*)")
_LOGS = re.compile(r"logs_hash\(.*\n\s*Which is: (0x[0-9a-f]{64})")
# An invalid block is given an exception that names only its position, so it has to state its own.
_POSITION = "BlockException.AT_"
_REFUSED = re.compile(rf'mismatch: (?:got|the block .*? for) "?(.*?)"?, expected {_POSITION}(\d+)')


class _Failure(Struct):
    failure: str


class _Test(Struct):
    name: str
    failures: list[_Failure] = []


class _Suite(Struct):
    testsuite: list[_Test]


class _Report(Struct):
    testsuites: list[_Suite]


def _arguments(tests: object, folder: Path) -> list[str]:
    report = f"--gtest_output=json:{folder / _REPORT}"
    return [report, "--gtest_filter=*", written(folder / "tests.json", tests)]


def _failures(reply: Reply, folder: Path) -> dict[str, list[str]]:
    """Those of each test that ran, in order."""
    if not (folder / _REPORT).exists():
        raise reply.failure()
    report = decoded((folder / _REPORT).read_bytes(), _Report)
    tests = (test for suite in report.testsuites for test in suite.testsuite)
    return {test.name: [each.failure for each in test.failures] for test in tests}


def _brief(failure: str) -> str:
    """Without the place in its source, the scopes, or a listing of accounts."""
    text = re.split("Google Test trace|Result state", failure.partition("\n")[2])[0]
    return " ".join(text.split())


class StateTests(Runner[StateCase]):
    traces = True

    def command(self, question: Question[StateCase], manner: Manner) -> Words:
        return self.program.command("", "--trace" if manner.tracer else "--trace-summary")

    def write(self, questions: Mapping[str, Question[StateCase]], folder: Path) -> Sequence[str]:
        tests = {
            name: documents.state_document([question._replace(root=documents.NO_HASH)])
            for name, question in questions.items()
        }
        for name, test in tests.items():  # It knows no hash that it is not told.
            test["env"]["blockHashes"] = documents.recent_hashes(questions[name].subject.block)
        return _arguments(tests, folder)

    def read(
        self, questions: Mapping[str, Question[StateCase]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        roots = (unhexed(found[1].decode()) for found in map(_ROOT.search, reply.remarks) if found)
        answers = {}
        for name, failures in _failures(reply, folder).items():
            said = "\n".join(failures)
            if "C++ exception" in said:  # So the case printed no root.
                answers[name] = Answer(failure=_brief(said))
                continue
            rejected, logs = _REJECTED.search(said), _LOGS.search(said)
            root, logs_hash = next(roots, None), logs and unhexed(logs[1])
            answers[name] = Answer(root, logs_hash, rejected and rejected[1], _brief(said))
        return answers


class BlockchainTests(Runner[ChainTest]):
    """It reads a block's spelled-out parts, and never its RLP."""

    def objection(self, subject: ChainTest) -> str | None:
        assert isinstance(subject, BlockchainTest)
        for block in subject.blocks:
            parts = block if block.header else block.decoded
            if parts is None or parts.header is None or parts.transactions is None:
                return "the client needs each block spelled out beside its RLP"
            if blames_signature(block.exception):
                return documents.IGNORES_SIGNATURES
        return None

    def command(self, question: Question[ChainTest], manner: Manner) -> Words:
        return self.program.command("")

    def write(self, questions: Mapping[str, Question[ChainTest]], folder: Path) -> Sequence[str]:
        tests = {name: _chain_document(each.subject, each.fork) for name, each in questions.items()}
        return _arguments(tests, folder)

    def read(
        self, questions: Mapping[str, Question[ChainTest]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        answers = {}
        for name, failures in _failures(reply, folder).items():
            refusals = [(each, _REFUSED.search(each)) for each in failures]
            answers[name] = Answer(
                failure=next((_brief(text) for text, found in refusals if not found), None),
                refusals={int(found[2]): found[1] for _, found in refusals if found},
            )
        return answers


def _chain_document(test: ChainTest, network: str) -> object:
    assert isinstance(test, BlockchainTest)
    blocks = tuple(
        FixtureBlock(rlp=block.rlp, **asdict(_parts(block, block.rlp), recurse=False))
        if block.header or not block.decoded
        else FixtureBlock(
            rlp=block.rlp, exception=f"{_POSITION}{at}", decoded=_parts(block.decoded, block.rlp)
        )
        for at, block in enumerate(test.blocks)
    )
    root = documents.head_root(test)
    return unstructure(
        evolve(test, network=network, blocks=blocks, post_state=None, post_state_hash=root, info={})
    )


def _parts(block: DecodedBlock, encoded: bytes) -> DecodedBlock:
    """With each sender, which it cannot recover, and without a price beside the fees."""
    stated = block.transactions or ()
    senders: list[bytes | None] = [each.sender for each in stated]
    if None in senders:
        with suppress(DecodeError):
            senders = list(map(recover_sender, decode_block(encoded).transactions))
    transactions = tuple(
        evolve(
            each,
            sender=Address(sender) if sender else None,
            gas_price=each.gas_price if each.max_fee_per_gas is None else None,
        )
        for each, sender in zip(stated, senders, strict=False)
    )
    return DecodedBlock(
        header=block.header,
        transactions=transactions,
        uncles=block.uncles,
        withdrawals=block.withdrawals,
    )
