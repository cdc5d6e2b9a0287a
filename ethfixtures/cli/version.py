"""Which release and which build this is."""

from importlib.machinery import ExtensionFileLoader
from importlib.metadata import version
from importlib.util import find_spec


def version_text() -> str:
    interpreter = find_spec("ethfixtures.evm.interpreter")
    compiled = interpreter is not None and isinstance(interpreter.loader, ExtensionFileLoader)
    return f"{version('ethfixtures')} ({'compiled' if compiled else 'pure Python'})"
