"""Keeping deeply nested JSON from overflowing the C stack.

Decoders recurse, and in Python 3.11 only the recursion limit stops them. Importing py-ecc or py-evm
raises that limit far past what the stack holds, so then we measure the nesting ourselves.
"""

import re
import sys
from itertools import accumulate

_SAFE_DEPTH = 5000
_IRRELEVANT = bytes(set(range(256)) - set(b'[]{}"'))
_RISE = {**dict.fromkeys(b"[{", 1), **dict.fromkeys(b"]}", -1)}


def require_safe_depth(text: memoryview) -> None:
    """Raise the RecursionError that a decoder would under the usual limit."""
    if sys.getrecursionlimit() <= _SAFE_DEPTH:
        return
    marks = re.sub(rb"\\.", b"", text).translate(None, _IRRELEVANT)
    outside_strings = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    if max(accumulate(map(_RISE.__getitem__, outside_strings)), default=0) > _SAFE_DEPTH:
        raise RecursionError
