"""The families of clients, and telling which one a program belongs to."""

import re
from collections.abc import Mapping
from typing import Any

from attrs import evolve, field, frozen

from ethfixtures.engines.client.adapters import evmone, geth, revm
from ethfixtures.engines.client.adapters.transition import NO_REWARD, Dialect
from ethfixtures.engines.client.process import Reply
from ethfixtures.engines.client.program import Program, Words
from ethfixtures.engines.client.runner import Runner


@frozen(kw_only=True)
class Family:
    wording: str  # Its file in `wordings`.
    runners: Mapping[str, type[Runner[Any]]] = field(factory=dict)  # By format.
    transition: Dialect | None = None
    transition_command: str = "t8n"
    reads_config: bool = False  # If not, it has one chain id and blob schedule for each fork.
    knows_wbft: bool = False
    is_node: bool = False  # Whether it takes WBFT chains by `init` and `import`.
    loose_trace_fields: frozenset[str] = frozenset()


def _eels_daemon(program: Program, arguments: Words) -> Reply | None:
    from ethfixtures.engines.client.adapters.eels import serve  # No other client needs HTTP.

    return serve(program, arguments)


GETH = Family(
    wording="geth",
    runners={
        "state": geth.StateTests,
        "blockchain": geth.BlockTests,
        "engine": geth.EngineTests,
        "transaction": geth.Transactions,
    },
    transition=Dialect(),
)
OLDER_GETH = evolve(
    GETH,
    runners={
        "state": geth.OlderStateTests,
        "blockchain": geth.OlderBlockTests,
        "transaction": geth.Transactions,
    },
)
TRANSITION_TOOL = Family(wording="geth", transition=Dialect())
# evmone's cost is an instruction's fixed part, its refund is that of one frame, and it has no
# step for the STOP that the end of the code stands for.
_EVMONE = Family(
    wording="evmone",
    reads_config=True,
    loose_trace_fields=frozenset({"gasCost", "refund", "error", "memory", "STOP"}),
)

# What each program's `--help` says. The first that fits is taken.
_SIGNS = {
    r"(?is)\bdumpgenesis\b.*\bimport\b.*\b(gstable|stablenet)\b": Family(
        wording="geth", is_node=True
    ),
    "EVM tool for execution specs": Family(
        wording="eels",
        transition=Dialect(
            takes_blob_schedule=True, lone_transaction=("--state-test",), server=_eels_daemon
        ),
        reads_config=True,
        loose_trace_fields=frozenset({"returnData"}),
    ),
    "evmone state test runner": evolve(_EVMONE, runners={"state": evmone.StateTests}),
    "evmone blockchain test runner": evolve(
        _EVMONE, runners={"blockchain": evmone.BlockchainTests}
    ),
    "evmone EVM tool": evolve(
        _EVMONE,
        transition=Dialect(
            reads_rlp=False,
            takes_blob_schedule=True,
            lone_transaction=NO_REWARD,
            unrewarded=(),
            tracing=("--trace",),
            tracing_memory=(),
        ),
    ),
    r"(?s)\bstatetest\b.*\bbytecode\b.*\bblockchaintest\b": Family(
        wording="revm",
        runners={"state": revm.StateTests},
        loose_trace_fields=frozenset({"gasCost", "refund", "error", "memory", "returnData"}),
    ),
    r"Usage: (ethfixtures-evm|.*ethfixtures\.cli\.evm)": evolve(
        GETH, reads_config=True, knows_wbft=True
    ),
    r"(?s)\bstatetest\b.*GLOBAL OPTIONS.*--dump\b": OLDER_GETH,
    r"\bstatetest\b": GETH,
    r"--input\.alloc\b": evolve(TRANSITION_TOOL, transition_command=""),
    r"\bt8n\b": TRANSITION_TOOL,
}


def family_of(help_text: str) -> Family | None:
    """With only the commands that the help lists."""
    family = next((each for sign, each in _SIGNS.items() if re.search(sign, help_text)), None)
    if family is None or "transaction" not in family.runners:
        return family
    return geth_with(family, set(re.findall(r"\w+", help_text)))


def geth_with(family: Family, commands: set[str]) -> Family:
    needs = {"state": "statetest", "blockchain": "blocktest", "engine": "enginetest"}
    runners = {
        name: runner
        for name, runner in family.runners.items()
        if needs.get(name, "t9n") in commands
    }
    transition = family.transition if "t8n" in commands else None
    return evolve(family, runners=runners, transition=transition)
