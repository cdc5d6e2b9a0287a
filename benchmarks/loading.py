"""Loading into models against plain `json.loads`: python benchmarks/loading.py FOLDER..."""

import json
import sys
import time
from pathlib import Path

from ethfixtures.models.text import loads

EVERY = 15
ROUNDS = 5


def cpu_seconds(read, files):
    start = time.process_time()
    for content in files:
        read(content)
    return time.process_time() - start


def main():
    for folder in sys.argv[1:]:
        files = [file.read_bytes() for file in sorted(Path(folder).rglob("*.json"))[::EVERY]]
        rounds = [[cpu_seconds(read, files) for read in (json.loads, loads)] for _ in range(ROUNDS)]
        plain, typed = map(min, zip(*rounds, strict=True))
        speed = sum(map(len, files)) / typed / 1e6
        print(f"{folder}: {speed:.0f} MB/s, {typed / plain:.1f} times json.loads")


if __name__ == "__main__":
    main()
