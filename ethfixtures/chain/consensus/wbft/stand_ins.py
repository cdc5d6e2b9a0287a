"""Small programs in place of the system contracts, whose own code is under the GPL."""

from collections.abc import Mapping


def _forwarding_to(manager: str) -> bytes:
    """Calls a manager with its own input, and stores the result in slot 0x100."""
    return bytes.fromhex(f"36 6000 6000 37 6000 6000 36 6000 6000 62{manager} 5a f1 610100 55")


STAND_INS: Mapping[tuple[str, str], bytes] = {
    # Stores each pair of words in its input as a slot and its value.
    ("govValidator", "v1"): bytes.fromhex(
        "6000 5b 80 6020 01 35 81 35 55 6040 01 80 36 11 6002 57"
    ),
    ("nativeCoinAdapter", "v1"): _forwarding_to("b00002"),
    ("govCouncil", "v1"): _forwarding_to("b00003"),
    ("govMasterMinter", "v1"): b"\0",
    ("govMinter", "v1"): bytes.fromhex("6001 610100 55"),
    ("govMinter", "v2"): bytes.fromhex("6002 610101 55"),
}
"""By each contract's key in a chain config, and its version."""


def is_stand_in(code: bytes | None) -> bool:
    return code in STAND_INS.values()
