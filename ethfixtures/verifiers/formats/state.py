"""State tests: apply one transaction to the pre-state, and check every claim about the outcome."""

# Compiled by mypyc.

from collections.abc import Callable
from typing import Final, final

from ethfixtures.chain.coinbase import coinbase_cause
from ethfixtures.engines.case import StateCase
from ethfixtures.engines.protocol import Execution
from ethfixtures.evm.environment import BlockEnvironment
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.standalone import fork_in_block
from ethfixtures.models.primitives import Address
from ethfixtures.models.rejections import blames_signature
from ethfixtures.models.state import Expectation, StateTest
from ethfixtures.state.database import Database, open_database
from ethfixtures.state.scheme import DEFAULT_SCHEME, Scheme
from ethfixtures.verifiers.claims.fork_name import compare_network, require_in_force
from ethfixtures.verifiers.claims.receipts import compare_bare_receipt, compare_receipt
from ethfixtures.verifiers.claims.values import (
    compare,
    compare_rejection,
    compare_state,
    uncompared,
)
from ethfixtures.verifiers.formats.stand_ins import shape_of_environment, with_stand_ins
from ethfixtures.verifiers.formats.state_transaction import CaseTransaction, case_transaction
from ethfixtures.verifiers.options import Options
from ethfixtures.verifiers.results import Case, Mismatch, StateRun, Status, Verdict
from ethfixtures.wire.hashing import keccak
from ethfixtures.wire.receipt import Receipt

# What the Go runners assume where `env` is silent.
DEFAULT_BASE_FEE: Final = 10
DEFAULT_DIFFICULTY: Final = 131_072


def cases(test: StateTest) -> list[Case]:
    return [
        Case(fork, index)
        for fork, expectations in test.post.items()
        for index in range(len(expectations))
    ]


@final
class StateChecker:
    """Runs a test's cases. They share the pre-state and the decoded transactions, both inputs."""

    def __init__(self, test: StateTest, options: Options) -> None:
        self.test: Final = test
        self.options: Final = options
        self.config: Final = test.config or options.config
        self._loaded: Final[dict[Scheme, Callable[[StateCase], Execution]]] = {}
        self._transactions: Final[dict[object, CaseTransaction]] = {}

    def __call__(self, case: Case, scheme: Scheme) -> Verdict:
        expectation = self.test.post[case.fork][case.index or 0]
        fork = self.fork(case.fork)
        subject = self.transaction(expectation, fork)
        given, execution = self.execute(expectation, subject, fork, scheme)
        world = execution.world
        root = world.root

        mismatches = list(exception_mismatches(expectation, execution, self.options.any_reason))
        if expectation.state_root:
            mismatches += compare("hash", expectation.state_root, root)
        if expectation.logs_hash:
            mismatches += compare("logs", expectation.logs_hash, execution.logs_hash)
        mismatches += subject.mismatches
        if self.test.config is not None and self.test.config.network is not None:
            mismatches += compare_network(self.test.post, self.test.config)
        accounts = compare_state("state", expectation.state, world)
        mismatches += accounts
        if expectation.receipt is not None:
            mismatches += _receipt_mismatches(expectation, subject, execution, fork)
        run = StateRun(given, execution, bool(accounts))
        unchecked: tuple[str, ...] = ()
        if expectation.exception:
            claim = f"post.{case.fork}[{case.index or 0}].expectException"
            unchecked = uncompared(claim, expectation.exception, execution, self.options)
        elif not (expectation.state_root and expectation.logs_hash):
            # It is run all the same, since fuzzers write such cases to ask for the root.
            key = "logs" if expectation.state_root else "hash"
            reason = f"post.{case.fork}[{case.index or 0}].{key}: missing"
            return Verdict(status=Status.MALFORMED, reason=reason, state_root=root, run=run)
        if expectation.receipt and expectation.receipt.transaction_hash:
            unsigned = f"post.{case.fork}[{case.index or 0}].receipt.transactionHash"
            unchecked += () if expectation.transaction_bytes else (unsigned,)
        return Verdict(
            mismatches=tuple(mismatches),
            state_root=root,
            cause=_cause(expectation, given, execution) if mismatches else "",
            unchecked=unchecked,
            eip7610=execution.eip7610,
            run=run,
        )

    def fork(self, name: str) -> Fork:
        env, own = self.test.env, self.options.forks
        has_random = env.random is not None
        fork = fork_in_block(name, self.config, own, env.number, env.timestamp, has_random)
        if self.test.config is not None and self.test.config.chain:
            require_in_force(name, fork, own)
        if self.options.eip7610 is not None:
            fork = self.options.pinned(fork)
        if self.options.lens is not None:
            fork = self.options.lens.through(fork)
        return (fork.after_merge or fork) if has_random else fork

    def transaction(self, expectation: Expectation, fork: Fork) -> CaseTransaction:
        indexes, encoded = expectation.indexes, expectation.transaction_bytes
        chain_id = fork.chain_id
        is_forged = expectation.exception is not None and blames_signature(expectation.exception)
        key: object = (indexes.data, indexes.gas, indexes.value, encoded, chain_id, is_forged)
        subject = self._transactions.get(key)
        if subject is None:
            subject = case_transaction(self.test.transaction, indexes, encoded, chain_id, is_forged)
            self._transactions[key] = subject
        return subject

    def block(self, fork: Fork) -> BlockEnvironment:
        env = self.test.env
        base_fee = DEFAULT_BASE_FEE if env.base_fee is None else env.base_fee
        return BlockEnvironment(
            chain_id=fork.chain_id,
            coinbase=env.coinbase,
            number=env.number,
            timestamp=env.timestamp,
            gas_limit=env.gas_limit,
            difficulty=DEFAULT_DIFFICULTY if env.difficulty is None else env.difficulty,
            block_hash=self.block_hash,
            random=env.random if fork.has_base_fee else None,  # No earlier fork can have merged.
            base_fee=base_fee if fork.has_base_fee else 0,
            excess_blob_gas=env.excess_blob_gas or 0,
            slot_number=env.slot_number or 0,
        )

    def block_hash(self, number: int) -> bytes:
        """There is no chain, so geth hashes the number's decimal digits."""
        stated = self.test.env.block_hashes
        return stated[number] if stated and number in stated else keccak(str(number).encode())

    def execute_case(self, case: Case, scheme: Scheme) -> Execution:
        expectation = self.test.post[case.fork][case.index or 0]
        fork = self.fork(case.fork)
        return self.execute(expectation, self.transaction(expectation, fork), fork, scheme)[1]

    def execute(
        self, expectation: Expectation, subject: CaseTransaction, fork: Fork, scheme: Scheme
    ) -> tuple[StateCase, Execution]:
        self.options.require_fork(fork, scheme)
        run = self._loaded.get(scheme)
        if run is None:
            run = self._loaded[scheme] = self.options.engine.load(self.test.pre, scheme)
        given = StateCase(
            self.test,
            expectation,
            fork,
            self.block(fork),
            subject.transaction,
            None if subject.sender is None else Address(subject.sender),
            subject.undecodable,
            self.config,
            self.options.tracer,
        )
        return given, run(given)


def checker(test: StateTest, options: Options) -> StateChecker:
    if options.engine.takes_any_fork:
        for name in test.post:
            options = with_stand_ins(options, name, test.config, shape_of_environment(test.env))
    return StateChecker(test, options)


def exception_mismatches(
    expectation: Expectation, execution: Execution, any_reason: bool
) -> tuple[Mismatch, ...]:
    return compare_rejection(
        "expectException",
        expectation.exception,
        execution.rejected,
        execution.reasons,
        any_reason=any_reason,
        error=execution.error,
    )


def _cause(expectation: Expectation, case: StateCase, execution: Execution) -> str:
    world, stated = execution.world, expectation.state_root
    if not stated or stated == world.root:
        return ""
    if execution.rejected and not isinstance(world, Database):
        world = open_database(case.pre, DEFAULT_SCHEME)
    return coinbase_cause(world, case.block.coinbase, stated) if isinstance(world, Database) else ""


def _receipt_mismatches(
    expectation: Expectation, subject: CaseTransaction, execution: Execution, fork: Fork
) -> list[Mismatch]:
    assert expectation.receipt is not None
    if execution.rejected:
        return [Mismatch("receipt", "a receipt", "none, as the transaction was rejected")]
    receipt = Receipt(
        type=subject.transaction.type,
        succeeded=not execution.error,
        cumulative_gas_used=execution.gas_used,
        logs=execution.logs,
        state_root=None if fork.receipts_have_status else execution.world.root,
    )
    encoded = expectation.transaction_bytes
    transaction_hash = keccak(encoded) if encoded else None
    if execution.bare_logs_hash is not None:
        logs = execution.bare_logs_hash
        return compare_bare_receipt(expectation.receipt, receipt, transaction_hash, logs)
    return list(compare_receipt("receipt", expectation.receipt, receipt, transaction_hash))
