"""Which release and which build this is."""

from importlib.metadata import version

from ethfixtures.evm.build import COMPILED


def version_text() -> str:
    return f"{version('ethfixtures')} ({'compiled' if COMPILED else 'pure Python'})"
