"""Standard streams that were closed when the process started."""

import os
import sys


def open_closed_streams() -> None:
    """Or else the next file or pipe gets the stream's number, and with it all that is printed."""
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
