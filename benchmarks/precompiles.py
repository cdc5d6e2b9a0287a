"""CPU time of one call to each BN254 precompile: `python -m benchmarks.precompiles`."""

import random
import time
import timeit

from ethfixtures.evm.precompiles.bn254.g2 import miller_lines
from tests.precompiles.curves import bn254_g1, bn254_g2
from tests.precompiles.support import call, words


def milliseconds(name, data, before=lambda: None):
    times = timeit.repeat(
        lambda: call(name, data), setup=before, timer=time.process_time, number=1, repeat=30
    )
    return f"{min(times) * 1000:.3f} ms"


def main():
    generator = random.Random(0)
    scalars = [generator.getrandbits(254) for _ in range(11)]
    points = [bn254_g1(scalar) for scalar in scalars]
    print("add:", milliseconds("bn254_add", points[0] + points[1]))
    print("multiply:", milliseconds("bn254_multiply", points[0] + words(scalars[1])))
    for count in (2, 10):
        data = b"".join(points[index] + bn254_g2(scalars[index + 1]) for index in range(count))
        new = milliseconds("bn254_pairing", data, before=miller_lines.cache_clear)
        known = milliseconds("bn254_pairing", data)
        print(f"pairing of {count}: {new} with new G2 points, {known} with known ones")


if __name__ == "__main__":
    main()
