"""Finding out what a program is, once, before anything is run on it."""

from contextlib import suppress

from ethfixtures.engines.client import families
from ethfixtures.engines.client.families import Family
from ethfixtures.engines.client.probes import probe_case
from ethfixtures.engines.client.process import ClientProcess, Reply
from ethfixtures.engines.client.program import Program
from ethfixtures.engines.client.runner import PLAIN, Question, ask_alone
from ethfixtures.engines.errors import ClientError, UnknownEngineError

_PATIENCE = 60.0
_LINES_SHOWN = 6
_DRIVEN = "geth's statetest, revme, evmone, EELS, or a t8n tool"


def identify(program: Program, wants_transition: bool) -> Family:
    """By its help; or, as a wrapper script may have none, by whether it answers a state test."""
    hasty = Program(program.words, program.flags, min(program.timeout, _PATIENCE))
    said = ""
    try:
        said = said_by(hasty.run((*program.words, "--help")))
        family = families.family_of(said)
        if wants_transition:
            return family if family and family.transition else _transition_tool(hasty)
        return family or _like_geth(hasty)
    except ClientError as error:
        lines = [line[:200] for line in said.splitlines() if line.strip()][:_LINES_SHOWN]
        words = "".join(f"\n  {line!r}" for line in lines) or " nothing."
        raise UnknownEngineError(
            f"cannot drive {program.words[0]}, which is none of {_DRIVEN}: {error}\n"
            f"To --help it says{':' * bool(lines)}{words}"
        ) from None
    finally:
        hasty.close()


def said_by(reply: Reply) -> str:
    return b"\n".join([reply.output, *reply.remarks]).decode(errors="replace")


def _transition_tool(program: Program) -> Family:
    reply = program.run((*program.words, "t8n", "--help"))
    if "--input.alloc" not in said_by(reply):
        raise ClientError(f"its t8n has no --input.alloc ({reply.failure()})")
    return families.TRANSITION_TOOL


def _like_geth(program: Program) -> Family:
    case = probe_case()
    ask_alone(families.GETH.runners["state"](program), Question(case, case.fork.name), PLAIN)
    is_older = False
    with suppress(ClientError):
        reply = ClientProcess(program.command("statetest", "--dump"), program.timeout).finish()
        is_older = "flag provided but not defined" in said_by(reply)
    family = families.OLDER_GETH if is_older else families.GETH
    return families.geth_with(family, {"statetest", "blocktest"})
