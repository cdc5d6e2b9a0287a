"""A diagnosis's trace as a table that fits a terminal. The report's lines have it as JSON."""

from typing import Any

import msgspec

from ethfixtures.verifiers.results import Diagnosis

_HEADING = ("step", "depth", "pc", "opcode", "gas", "cost", "stack, top last")
_WORDS, _WORDS_AT_PARTING = 4, 7
_LONGEST_WORD, _LONGEST_DATA = 14, 70


def step_table(diagnosis: Diagnosis) -> list[str]:
    """Where the engines part, the reference's step is `-` and the engine's is `+`."""
    rows: list[tuple[str, ...]] = [("", *_HEADING)]
    number = diagnosis.first_step
    events: list[dict[str, Any]] = [*map(msgspec.json.decode, diagnosis.trace), {}]
    due = msgspec.json.decode(diagnosis.reference_step or "{}")
    for event in events:
        if number == diagnosis.parting:
            rows += [_row("-", number, due, event), _row("+", number, event, due)]
        elif event:
            rows.append(_row("", number, event, None))
        number += "pc" in event
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(
        f"{{:{side}{width}}}" for side, width in zip("<>>><>><", widths, strict=True)
    )
    return [layout.format(*row).rstrip() for row in rows]


def _row(
    mark: str, number: int, event: dict[str, Any], other: dict[str, Any] | None
) -> tuple[str, ...]:
    error = f" ({event['error']})" if "error" in event else ""
    if not event:
        return mark, str(number), "", "", "", "", "", "(no more steps)"
    if "pc" not in event:
        output = f"output {_cut(f'''0x{event['output']}''', _LONGEST_DATA)}"
        return mark, "", "", "", "(end)", "", f"{int(event['gasUsed'], 16):,}", output + error
    stack, count = event["stack"], _WORDS if other is None else _WORDS_AT_PARTING
    words = [word if other else _cut(word, _LONGEST_WORD) for word in stack[-count:]]
    keys = ("refund", "memSize", "returnData", "stateGasCost", "stateGasReservoir")
    extras = (
        f" ({key} {_cut(str(event.get(key, 'none')), _LONGEST_DATA)})"
        for key in keys
        if other and event.get(key) != other.get(key)
    )
    rest = " ".join(["..."] * (len(stack) > count) + words) + "".join(extras) + error
    gas, cost = (f"{int(event[key], 16):,}" for key in ("gas", "gasCost"))
    name = event["opName"]
    return mark, str(number), str(event["depth"]), str(event["pc"]), name, gas, cost, rest.strip()


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 6]}..{text[-4:]}"
