"""Which of the two builds this is."""

from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec
from typing import Final

_INTERPRETER: Final = find_spec("ethfixtures.evm.interpreter")
COMPILED: Final = _INTERPRETER is not None and isinstance(_INTERPRETER.loader, ExtensionFileLoader)
