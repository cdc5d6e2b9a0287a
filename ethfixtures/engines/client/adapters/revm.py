"""revm's `revme statetest`, which prints the root and the logs hash of each case."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from ethfixtures.engines.case import StateCase
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.process import ClientProcess, Reply, decoded, unhexed
from ethfixtures.engines.client.program import Words
from ethfixtures.engines.client.runner import Answer, Manner, Question, Runner, written
from ethfixtures.engines.client.traces import TraceReader
from ethfixtures.wire.hashing import keccak

_ANY_KEY = f"0x{keccak(b'').hex()}"  # It asks for a key even where it is told the sender.
_EXECUTED = re.compile("Success|Revert|Halt")


class _Outcome(Struct, rename="camel"):
    test: str
    state_root: str
    logs_root: str
    evm_result: str


class StateTests(Runner[StateCase]):
    traces = True

    def objection(self, subject: StateCase) -> str | None:
        return documents.IGNORES_SIGNATURES if documents.is_missigned(subject) else None

    def command(self, question: Question[StateCase], manner: Manner) -> Words:
        output = "--json" if manner.tracer else "--json-outcome"
        return self.program.command("statetest", output, "--keep-going", "--omit-progress")

    def write(self, questions: Mapping[str, Question[StateCase]], folder: Path) -> Sequence[str]:
        """It leaves a file at the first case that fails, as ours all do."""
        for name, question in questions.items():
            document = documents.state_document([question._replace(root=documents.NO_HASH)])
            document["transaction"]["secretKey"] = _ANY_KEY
            document["env"]["currentChainID"] = hex(question.subject.block.chain_id)
            document["env"].pop("blockHashes", None)
            document.pop("config", None)
            written(folder / f"{name}.json", {name: document})
        return [str(folder)]

    def receive(self, process: ClientProcess, listener: TraceReader | None) -> Reply:
        """Outcomes come on standard error among the steps, and hold the call's whole output."""
        outcomes = []

        def listen(line: bytes) -> None:
            if line.startswith(b"{") and b'"stateRoot"' in line:
                outcomes.append(line)
            elif listener:
                listener(line)

        reply = process.finish(listen)
        said = [*reply.output.splitlines(), *reply.remarks]
        causes = [line for line in said if line.startswith((b"Path:", b"Error:", b"thread"))]
        return Reply(b"[%b]" % b",".join(outcomes), causes[:2] or reply.remarks, reply.code)

    def read(
        self, questions: Mapping[str, Question[StateCase]], reply: Reply, folder: Path
    ) -> Mapping[str, Answer]:
        outcomes = decoded(reply.output, list[_Outcome])
        if not outcomes and reply.code == 0:  # It passes over a fork that it lacks.
            return dict.fromkeys(questions, Answer(failure="unsupported fork"))
        return {
            each.test: Answer(
                unhexed(each.state_root),
                unhexed(each.logs_root),
                None if _EXECUTED.match(each.evm_result) else each.evm_result,
            )
            for each in outcomes
        }
