"""EVM programs that get somewhere.

A program is a list of statements, each of which leaves the stack as it found it, so any of them can
be shrunk away. Results go to storage, where a state root shows them. Opcodes come from the fork's
table, so one of your own is used as soon as the fork has it. An opcode that is avoided is not
chosen, but still serves in the stock phrases of `idioms`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from operator import mul
from typing import Final, TypeAlias

from hypothesis import strategies as st

from ethfixtures.drafts.assembly import Code, op, push
from ethfixtures.evm.managers import ACCOUNT_MANAGER, COIN_MANAGER
from ethfixtures.forks.fork import Fork
from ethfixtures.forks.opcodes import Opcode
from ethfixtures.models.primitives import HexBytes
from ethfixtures.strategies.cast import Scope, family, scope_of
from ethfixtures.strategies.idioms import (
    CONTEXT,
    HALF_THE_GAS,
    applied,
    census,
    creation,
    deep_shuffle,
    dropping,
    native_call,
    repeated,
    returning,
    rewrites,
    skipping,
    stored,
    unless,
    visit,
)
from ethfixtures.strategies.inputs import manager_inputs, precompile_inputs
from ethfixtures.strategies.values import few, weighted, words

Codes: TypeAlias = st.SearchStrategy[Code]

SLOTS: Final = (0, 1, 2, 3, 4, 5, 2**256 - 1)

# Operands, top first, where an arbitrary word would only run out of gas or find nothing.
_OPERANDS: Final = {
    **dict.fromkeys(["BALANCE", "EXTCODESIZE", "EXTCODEHASH", "SELFDESTRUCT"], "address"),
    **dict.fromkeys(["KECCAK256", "RETURN", "REVERT"], "offset size"),
    **dict.fromkeys(["CALLDATACOPY", "CODECOPY", "MCOPY"], "offset offset size"),
    **dict.fromkeys(["MLOAD", "CALLDATALOAD"], "offset"),
    **dict.fromkeys(["MSTORE", "MSTORE8"], "offset word"),
    **dict.fromkeys(["SLOAD", "TLOAD"], "slot"),
    **dict.fromkeys(["SSTORE", "TSTORE"], "slot stored"),
    **dict.fromkeys(["BLOCKHASH", "BLOBHASH"], "index"),
    **dict.fromkeys(["SHL", "SHR", "SAR", "BYTE", "SIGNEXTEND"], "index word"),
    **dict.fromkeys(["CALL", "CALLCODE"], "gas address value offset size offset size"),
    **dict.fromkeys(["DELEGATECALL", "STATICCALL"], "gas address offset size offset size"),
    **{f"LOG{topics}": "offset size" + " word" * topics for topics in range(5)},
    "EXTCODECOPY": "address offset offset size",
    "RETURNDATACOPY": "offset returned_offset returned_size",
}
_CALLS: Final = ("CALL", "STATICCALL", "DELEGATECALL", "CALLCODE")
_CREATIONS: Final = ("CREATE", "CREATE2")
_DEEP: Final = ("DUPN", "SWAPN", "EXCHANGE")
_ENDINGS: Final = ("STOP", "RETURN", "REVERT", "SELFDESTRUCT")
_STRUCTURAL: Final = ("JUMP", "JUMPI", "JUMPDEST", "POP", *_CALLS, *_CREATIONS, *_ENDINGS)


@st.composite
def programs(draw: st.DrawFn, fork: Fork | str, *, avoid: Iterable[str] = ()) -> bytes:
    """Code for this fork. Most runs to its end; some reverts, self-destructs or halts."""
    return HexBytes(draw(grammar_of(scope_of(fork, avoid)).programs))


@lru_cache(maxsize=64)
def grammar_of(scope: Scope) -> "Grammar":
    return Grammar(scope)


def _constants(*numbers: int) -> Codes:
    return st.sampled_from([push(number) for number in numbers])


def _cut(number: int, size: int) -> Code:
    return push(number % 256**size, size)


def _any_of(choices: Iterable[Codes]) -> Codes:
    listed = [(1, choice) for choice in choices]
    return weighted(*listed) if listed else st.just(push(0))


def _row(*parts: Codes) -> Codes:
    return st.tuples(*parts).map(lambda drawn: Code(*drawn))


def _sequences(statements: Codes, least: int, most: int) -> Codes:
    return st.lists(statements, min_size=least, max_size=most).map(lambda drawn: Code(*drawn))


def _deep_shuffles(opcodes: list[Opcode]) -> Codes:
    """EIP-8024. Now and then the immediate is one that is refused, or the stack is one short."""
    immediates = weighted((4, st.integers(128, 160)), (3, st.integers(0, 255)))
    shortfalls = st.sampled_from([0] * 15 + [1])
    return _any_of(st.builds(deep_shuffle, st.just(x), immediates, shortfalls) for x in opcodes)


class Grammar:
    """The strategies for one scope. They are built once, since building costs more than drawing."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._opcodes = {
            each.name: each for each in scope.fork.opcodes if each.name not in scope.avoid
        }
        self._operands = self._typed_operands()
        self._words = self._expressions(self._expressions(self._leaves()))
        self._endings = self._all_endings()

        simple = weighted(*self._simple_statements())
        deployed = _row(_sequences(simple, 0, 2), self._endings).map(bytes)
        self.initcodes = _row(
            _sequences(simple, 0, 3), weighted((3, deployed.map(returning)), (1, self._endings))
        ).map(bytes)
        body = _sequences(simple, 1, 3)
        statements = weighted(
            (14, simple),
            (3, self._visits()),
            (2, self._creations()),
            (1, st.builds(unless, self._words, _row(body, self._endings))),
            (1, st.builds(repeated, st.integers(1, 3), body)),
            # A byte that looks like JUMPDEST, inside a push that is jumped over.
            (1, st.integers(1, 32).map(lambda size: skipping(_cut(0x5B5B, size)))),
        )
        self.programs = _row(_sequences(statements, 1, 12), self._endings).map(bytes)
        failures = self._uses(self._named("REVERT"), self._words)
        failure = _any_of([*failures, st.just(op.INVALID)])
        self.callees = _row(
            st.sampled_from([Code(), op.SSTORE(CONTEXT, 1)]),
            _sequences(weighted((12, simple), (1, self._creations()), (1, statements)), 0, 8),
            weighted((2, self._endings), (1, failure)),
        ).map(bytes)

    def _typed_operands(self) -> dict[str, Codes]:
        addresses = [int.from_bytes(address) for address in self._scope.addresses]
        returned = [op.RETURNDATASIZE] * 6 if "RETURNDATASIZE" in self._opcodes else []
        anything = words().map(push)
        return {
            "address": _constants(*addresses, addresses[0] + 2**160),
            "offset": _constants(*(0, 0, 0, 1, 31, 32, 33, 64, 100, 1000) * 12, 2**15, 2**64),
            "size": _constants(*(0, 32, 32, 1, 2, 31, 33, 64, 100, 1000) * 12, 2**15, 2**256 - 1),
            "slot": _constants(*SLOTS),
            "stored": _constants(0, 0, 1, 1, 2),
            "index": weighted((5, _constants(0, 1, 2, 15, 30, 31, 32, 255, 256)), (1, anything)),
            "value": _constants(0, 0, 0, 1, 1, 1000, 2**200),
            "gas": st.sampled_from(
                [HALF_THE_GAS] * 7 + [push(0), push(2300), push(30_000), op.GAS, push(2**256 - 1)]
            ),
            "returned_offset": _constants(*[0] * 10, 1, 2**256 - 1),
            "returned_size": st.sampled_from([push(0), *returned, push(1)]),
        }

    def _plain(self, wanted: Callable[[Opcode], bool]) -> list[Opcode]:
        """The opcodes that need nothing around them but their operands."""
        return [
            each
            for name, each in self._opcodes.items()
            if name not in _STRUCTURAL
            and not name.startswith(("PUSH", "DUP", "SWAP"))
            and not each.immediate
            and wanted(each)
        ]

    def _named(self, *names: str) -> list[Opcode]:
        return [self._opcodes[name] for name in names if name in self._opcodes]

    def _uses(self, chosen: Iterable[Opcode], word: Codes) -> Iterator[Codes]:
        for opcode in chosen:
            kinds = _OPERANDS.get(opcode.name, "word " * opcode.pops).split()
            operands = st.tuples(*(self._operands.get(kind, word) for kind in kinds))
            yield operands.map(partial(applied, opcode))

    def _leaves(self) -> Codes:
        getters = self._plain(lambda each: (each.pops, each.pushes) == (0, 1)) + self._named(
            "PUSH0"
        )
        return weighted(
            (8, words().map(push)),
            (1, st.builds(_cut, words(), st.integers(1, 32))),
            (3, st.sampled_from([push(0), *(applied(each, ()) for each in getters)])),
        )

    def _expressions(self, operand: Codes) -> Codes:
        functions = self._plain(lambda each: each.pops > 0 and each.pushes == 1)
        return weighted((2, operand), (1, _any_of(self._uses(functions, operand))))

    def _recorded(self, values: Codes) -> Codes:
        return st.builds(op.SSTORE, self._operands["slot"], values)

    def _simple_statements(self) -> list[tuple[int, Codes]]:
        functions = self._plain(lambda each: each.pops > 0 and each.pushes == 1)
        effects = self._plain(lambda each: each.pushes != 1)
        balanced = (
            use.map(partial(dropping, each.pushes))
            for each, use in zip(effects, self._uses(effects, self._words), strict=True)
        )
        return [
            (2, self._recorded(self._words)),
            (6, self._recorded(_any_of(self._uses(functions, self._words)))),
            (2, st.builds(rewrites, self._operands["slot"], few(self._operands["stored"], 1))),
            (2, self._recorded(st.just(CONTEXT))),
            (5, weighted(*((1, each) for each in balanced))),
            (4, self._recorded(_any_of(self._uses(self._named(*_CALLS), self._words)))),
            (2, self._native_calls()),
            (1, self._shuffles()),
            (2 * bool(deep := self._named(*_DEEP)), _deep_shuffles(deep)),
            (1, self._recorded(st.just(census(self._scope.addresses)))),
            (1, self._recorded(st.just(op.KECCAK256(0, op.MSIZE)))),
        ]

    def _shuffles(self) -> Codes:
        """DUP and SWAP on distinct numbers, with the new top and bottom recorded."""
        movers = [each for name, each in self._opcodes.items() if name.startswith(("DUP", "SWAP"))]
        shuffles = [
            Code(
                applied(each, map(push, range(1, each.pops + 1))),
                dropping(each.pushes - 2, stored(0)),
                stored(1),
            )
            for each in movers
            if not each.immediate
        ]
        # Four to a statement, or each of the 32 would be rare.
        runs = [Code(*(shuffles * 2)[start : start + 4]) for start in range(len(shuffles))]
        return st.sampled_from(runs or [Code()])

    def _native_calls(self) -> Codes:
        fork = self._scope.fork
        targets = [
            (each.address, precompile_inputs(each.name))
            for each in fork.precompiles
            if family(each.name) not in self._scope.avoid
        ]
        for manager in (COIN_MANAGER, ACCOUNT_MANAGER) * 8 if fork.stablenet else ():
            targets.append(
                (int.from_bytes(manager), manager_inputs(manager, self._scope.addresses))
            )
        kinds = self._named("CALL", "CALL", *_CALLS)
        if not kinds or not targets:
            return st.just(Code())
        opcode, slot = st.sampled_from(kinds), self._operands["slot"]
        return _any_of(
            st.builds(native_call, st.just(address), inputs, opcode, slot)
            for address, inputs in targets
        )

    def _visits(self) -> Codes:
        """Calls that reach a program. A second one meets what the first has left or taken back."""
        callees = _constants(*map(int.from_bytes, self._scope.contracts[1:]))
        kinds = self._named(*_CALLS)
        if not kinds:
            return st.just(Code())
        gas, value = self._operands["gas"], _constants(0, 1)
        calls = st.builds(visit, st.sampled_from(kinds), gas, callees, value)
        return st.builds(mul, self._recorded(calls), st.integers(1, 2))

    def _creations(self) -> Codes:
        kinds = self._named(*_CREATIONS)
        if not kinds:
            return st.just(Code())
        value, slot = self._operands["value"], self._operands["slot"]
        calls = st.integers(0, 2 if "CALL" in self._opcodes else 0)
        return st.builds(creation, st.sampled_from(kinds), self.initcodes, value, slot, calls)

    def _all_endings(self) -> Codes:
        avoided = {each.byte for each in self._scope.fork.opcodes if each.name in self._scope.avoid}
        junk = st.binary(min_size=1, max_size=6).map(
            lambda raw: Code(raw.translate(None, bytes(avoided)))
        )
        jump = _constants(0, 1, 2**16, 2**64).map(op.JUMP)
        orderly = self._uses(self._named(*_ENDINGS), self._words)
        return weighted((12, st.just(Code())), *((2, each) for each in orderly), (1, junk | jump))
