"""What a shell offers for the values that a command checks for itself."""

import re
from copy import copy

import click

from ethfixtures.forks.names import FORKS
from ethfixtures.state.scheme import Scheme


def completing(command: click.Command) -> click.Command:
    """A copy whose plain-text parameters have the types from which click completes."""
    command = copy(command)
    command.params = [copy(parameter) for parameter in command.params]
    for parameter in command.params:
        if parameter.type is not click.STRING:
            continue
        if re.search("PATH|FILE|SOURCE|DIR|FOLDER", parameter.metavar or ""):
            parameter.type = click.Path()
        elif parameter.opts[0] in ("--fork", "--exclude-fork", "names"):
            parameter.type = click.Choice(list(FORKS))
        elif parameter.opts[0] == "--schemes":
            parameter.type = click.Choice(["all", *(scheme.value for scheme in Scheme)])
    return command
