"""A client program's side of the `Engine` protocol."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, TypeVar

from attrs import evolve

from ethfixtures.chain.consensus.protocol import ChainSettings
from ethfixtures.chain.executor import BlockExecutor
from ethfixtures.chain.genesis import genesis_database
from ethfixtures.engines.builtin import BUILT_IN
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.chains import Chain, Import, WholeRun
from ethfixtures.engines.client import documents
from ethfixtures.engines.client.adapters.geth import Encoded
from ethfixtures.engines.client.adapters.transition import Tool
from ethfixtures.engines.client.batches import Batches, Rehearsed
from ethfixtures.engines.client.documents import ChainTest
from ethfixtures.engines.client.identifying import identify, said_by
from ethfixtures.engines.client.naming import described, split_at_command
from ethfixtures.engines.client.probes import probe_case, probe_chain
from ethfixtures.engines.client.program import Program
from ethfixtures.engines.client.runner import PLAIN, Answer, Manner, Question, Runner, ask_alone
from ethfixtures.engines.client.transitions import TransitionChain, Transitions
from ethfixtures.engines.client.wording import NoSuchForkError, shipped_wording
from ethfixtures.engines.errors import (
    ChainFailedError,
    ClientError,
    NoAccountsError,
    UnknownEngineError,
    UnsupportedCaseError,
)
from ethfixtures.engines.protocol import Engine, Execution, Judgement, RootedWorld
from ethfixtures.engines.standard import StandIn, published
from ethfixtures.evm.tracing import Tracer
from ethfixtures.forks.chain_config import schedule_for
from ethfixtures.forks.fork import Consensus, Fork
from ethfixtures.forks.names import UnknownForkError
from ethfixtures.models.account import Allocation
from ethfixtures.models.blockchain import BlockchainTest
from ethfixtures.models.rejections import all_broken, read_expected
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.wire.header import Header

T = TypeVar("T")

_OWN_CONFIG = "the client ignores a fixture's config, and this one changes the rules"


class ClientEngine(Engine):
    """geth's `evm`, go-stablenet's, revme, evmone, EELS, or any tool that speaks `t8n`."""

    takes_any_fork = words_reasons = True

    def __init__(self, program: str | os.PathLike[str], *, timeout: float = 3600) -> None:
        """`program` is a path, a command line or a client file, as for `--engine`.

        `timeout` is how many seconds of silence are an error. A run has its own limit too.
        """
        self._name, description = described(os.fspath(program))
        words, flags, only_transition = split_at_command(description)
        self._program = Program(words, flags, timeout)
        self._family = family = identify(self._program, only_transition)
        try:
            wording = shipped_wording(family.wording)
            self._wording = wording.extended(description.reasons, description.unsupported)
        except ValueError as error:
            raise UnknownEngineError(f"{program}: {error}") from None
        kinds = {} if only_transition else family.runners
        self._runners = {name: kind(self._program) for name, kind in kinds.items()}
        self._transitions = None
        if family.transition is not None:
            tool = Tool(self._program, family.transition, family.transition_command)
            self._transitions = Transitions(tool, evolve(self._wording))
        self.traces = all(each.traces for name, each in kinds.items() if name != "transaction")
        self.loose_trace_fields = family.loose_trace_fields
        self._believed: dict[str, bool] = {}  # For each format that has been probed.
        self._batches = Batches()
        self._node = None
        if family.is_node:
            from ethfixtures.engines.client.node.running import Node

            self._node = Node(self._program, self._wording)
            self.traces = self.takes_any_fork = False

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_batches": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _batches=Batches())

    @property
    def name(self) -> str:
        return self._name

    @cached_property
    def version(self) -> str:
        """The first line of what the program says to `--version`, if it has one."""
        with suppress(ClientError):
            reply = self._program.run((*self._program.words, "--version"))
            return "" if reply.code else said_by(reply).strip().partition("\n")[0][:200]
        return ""

    def objection(self, fork: Fork, scheme: Scheme) -> str | None:
        if self._node is None:
            return super().objection(fork, scheme)
        return None if fork.consensus is Consensus.WBFT else "the node runs only WBFT chains"

    def runs(self, format_name: str) -> bool:
        if self._node is not None:
            return format_name == BlockchainTest.format
        return format_name in (self._runners or ("state", "blockchain", "engine"))

    def ahead(
        self, items: Iterable[T], rehearse: Callable[[T], object], timeout: float
    ) -> Iterator[T]:
        return self._batches.ahead(items, rehearse, timeout) if self._runners else iter(items)

    def close(self) -> None:
        """End its processes now rather than with the interpreter. Further use starts new ones."""
        self._program.close()

    def execute(self, case: StateCase) -> Execution:
        tool = None if self._runners else self._transitions
        found = tool.execute(case) if tool else self._execute(case)
        named = read_expected(case.expectation.exception or "").reasons
        if (
            not found.reasons
            or found.reasons & named
            or isinstance(case.fork, StandIn)
            or case.tracer
        ):
            return found
        # It names only the first broken rule that it meets, and a fixture may name another.
        ours = BUILT_IN.load(case.pre, DEFAULT_SCHEME)(case)
        return evolve(found, reasons=all_broken(found.reasons, ours.reasons))

    def _execute(self, case: StateCase) -> Execution:
        key = id(case.test), id(case.expectation), id(case.config), case.fork.name
        question, answer = self._ask("state", key, case, case.fork.name, case.tracer)
        if (root := answer.root) is None:
            raise ClientError(f"the client gave no state root: {answer.failure}")
        if root != case.expectation.state_root and self._misses_config(case.fork):
            raise UnsupportedCaseError(_OWN_CONFIG)
        again = question._replace(root=root)
        world = RootedWorld(root, partial(self._accounts, "state", again, root))
        if (text := answer.rejection) is not None:
            return self._wording.rejection(text, world)
        if answer.logs_hash is None and root != case.expectation.state_root:
            answer = ask_alone(self._runners["state"], again, PLAIN)
        if answer.logs_hash is None:
            raise ClientError(
                f"the client told of neither a rejection nor its logs: {answer.failure}"
            )
        return Execution(world=world, bare_logs_hash=answer.logs_hash)

    def judge_transaction(self, raw: bytes, fork: Fork, chain_id: int) -> Judgement:
        subject = Encoded(raw, chain_id)
        _, answer = self._ask("transaction", (subject, fork.name), subject, fork.name, None)
        if (text := answer.rejection) is not None:
            reasons = self._wording.rules_in(text)
            if not isinstance(fork, StandIn):
                reasons = all_broken(
                    reasons, BUILT_IN.judge_transaction(raw, fork, chain_id).reasons
                )
            return Judgement(rejected=True, reasons=reasons, error=text)
        return Judgement(hash=answer.hash, sender=answer.sender, intrinsic_gas=answer.intrinsic_gas)

    def run_whole(self, test: ChainTest, tracer: Tracer | None) -> WholeRun | None:
        if not self._runners:
            return None
        if getattr(test, "seal_engine", None) == "WBFT" and not self._family.knows_wbft:
            raise UnsupportedCaseError("the client's runner knows nothing of WBFT")
        blocks = test.blocks if isinstance(test, BlockchainTest) else test.payloads
        key = id(blocks), test.path, test.name, test.network, test.last_block_hash
        question, answer = self._ask(test.format, key, test, test.network, tracer)
        if answer.failure is not None:
            if not self._family.reads_config and _has_own_rules(test):
                raise UnsupportedCaseError(_OWN_CONFIG)
            raise ChainFailedError(answer.failure)
        # It has held each header's root against its own, as the probe has shown.
        root = answer.root or documents.head_root(test)
        state = RootedWorld(root, partial(self._accounts, test.format, question, root))
        refusals = {
            position: Import(rejected=True, reasons=self._wording.rules_in_block(text), error=text)
            for position, text in answer.refusals.items()
        }
        return WholeRun(state, refusals)

    def block_executor(self) -> BlockExecutor | None:
        return self._transitions.execute_block if self._transitions else None

    def open_test(
        self,
        test: BlockchainTest,
        genesis: Header,
        accounts: Allocation,
        settings: ChainSettings,
        scheme: Scheme,
    ) -> Chain:
        if self._node is None:
            return super().open_test(test, genesis, accounts, settings, scheme)
        return self._node.run(test, genesis, accounts, settings.schedule, scheme)

    def open_chain(
        self, genesis: Header, accounts: Allocation, settings: ChainSettings, scheme: Scheme
    ) -> Chain:
        settings = evolve(settings, executor=self.block_executor())
        return TransitionChain(genesis, genesis_database(accounts, scheme), settings)

    def _ask(
        self, format_name: str, key: Hashable, subject: T, fork: str, tracer: Tracer | None
    ) -> tuple[Question[T], Answer]:
        runner: Runner[T] = self._runners[format_name]
        if objection := runner.objection(subject):
            raise UnsupportedCaseError(objection)
        spelling = self._wording.spellings.get(fork, fork)
        if self._batches.is_rehearsal:
            if spelling and tracer is None and runner.shares_a_batch(subject):
                self._batches.enlist(runner, key, Question(subject, spelling))
            raise Rehearsed
        self._require_belief(format_name)
        ready = None if tracer else self._batches.take(key)

        def ask(name: str) -> tuple[Question[T], Answer]:
            nonlocal ready
            question = Question(subject, name)
            answer, ready = ready, None
            if answer is not None:
                with suppress(NoSuchForkError):  # It may have gone out under another name.
                    self._wording.refuse(answer.failure or "")
                    return question, answer
            answer = ask_alone(runner, question, Manner(tracer=tracer))
            self._wording.refuse(answer.failure or "")
            return question, answer

        return self._wording.under_known_name(fork, ask)

    def _require_belief(self, format_name: str) -> None:
        if format_name not in self._believed:
            self._believed[format_name] = not self._passes_probe(format_name)
        if not self._believed[format_name]:
            raise ClientError(
                f"the client passed a {format_name} test whose state root is wrong,"
                " so its passes prove nothing"
            )

    def _passes_probe(self, format_name: str) -> bool:
        runner: Runner[Any] = self._runners[format_name]
        if format_name == "transaction":  # It is told nothing that it could echo.
            return False
        if format_name == "state":
            case = probe_case()
            found = ask_alone(runner, Question(case, case.fork.name), PLAIN)
            return found.root == case.expectation.state_root
        test = probe_chain(format_name)
        return ask_alone(runner, Question(test, test.network), PLAIN).failure is None

    def _accounts(self, format_name: str, question: Question[Any], root: bytes) -> Allocation:
        runner = self._runners[format_name]
        if not runner.dumps:
            raise NoAccountsError("the client does not show its accounts")
        if (accounts := ask_alone(runner, question, Manner(dump=True)).accounts) is None:
            raise ClientError("the client gave no state for --dump")
        return accounts(root)

    def _misses_config(self, fork: Fork) -> bool:
        named = None if self._family.reads_config else published(fork)
        return named is not None and (named.chain_id, named.blobs) != (fork.chain_id, fork.blobs)


def _has_own_rules(test: ChainTest) -> bool:
    try:
        return schedule_for(test.network, test.config) != schedule_for(test.network, None)
    except UnknownForkError:
        return False
