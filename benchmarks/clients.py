"""Putting many files to one process of a client."""

import json
import re
import subprocess


def ask(command, files):
    """The results of each file that the client got through, and its standard error."""
    names = "".join(f"{file}\n" for file in files)
    done = subprocess.run(command, input=names, capture_output=True, text=True)
    arrays = re.findall(r"^\[$.*?^\]$", done.stdout, re.MULTILINE | re.DOTALL)
    return list(map(json.loads, arrays)), done.stderr
