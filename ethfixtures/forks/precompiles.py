"""The precompiled contracts as data: where each one lives and what it costs."""

from collections.abc import Callable, Iterable
from typing import Any, TypedDict

from attrs import evolve, frozen

from ethfixtures.forks.checks import check_function, check_range, suggestion
from ethfixtures.forks.gas import MAX_PRICE
from ethfixtures.models.value import Plain

Routine = Callable[[bytes], bytes | None] | Callable[[Any, bytes], bytes | None]


@frozen
class Precompile(Plain):
    """A contract that the EVM implements natively.

    A built-in routine is chosen by `name`. For one of your own, give `run`, which returns the
    output, or None to fail the call and take its gas. It costs `base_gas` plus `unit_gas` for each
    32-byte word of input, unless `price` works the cost out. If it `takes_context`, `run` gets
    a `Context` before the input, and can charge more.
    """

    address: int
    name: str
    base_gas: int = 0
    unit_gas: int = 0  # For each word, pair, point or round: whatever the routine counts.
    run: Routine | None = None
    price: Callable[[bytes], int] | None = None
    takes_context: bool = False

    def __attrs_post_init__(self) -> None:
        owner = f"precompile {self.name}"
        check_range(owner, "address", self.address, 0, 2**160 - 1)
        check_range(owner, "base_gas", self.base_gas, 0, MAX_PRICE)
        check_range(owner, "unit_gas", self.unit_gas, 0, MAX_PRICE)
        check_function(owner, "run", self.run, needed=self.takes_context)
        check_function(owner, "price", self.price)


class PrecompileChanges(TypedDict, total=False):
    """The keywords of `Fork.with_precompile`, which unlike a `Precompile` requires none."""

    address: int
    name: str
    base_gas: int
    unit_gas: int
    run: Routine | None
    price: Callable[[bytes], int] | None
    takes_context: bool


FRONTIER = (
    Precompile(1, "ecrecover", 3000),
    Precompile(2, "sha256", 60, 12),
    Precompile(3, "ripemd160", 600, 120),
    Precompile(4, "identity", 15, 3),
)

MODEXP_EIP198 = Precompile(5, "modexp_eip198")
MODEXP_EIP2565 = Precompile(5, "modexp_eip2565", 200)  # `base_gas` is the least it costs.
MODEXP_EIP7883 = Precompile(5, "modexp_eip7883", 500)  # With the input limits of EIP-7823.

BN254_ADD = Precompile(6, "bn254_add", 500)
BN254_MULTIPLY = Precompile(7, "bn254_multiply", 40_000)
BN254_PAIRING = Precompile(8, "bn254_pairing", 100_000, 80_000)
BN254_EIP1108 = (
    evolve(BN254_ADD, base_gas=150),
    evolve(BN254_MULTIPLY, base_gas=6000),
    evolve(BN254_PAIRING, base_gas=45_000, unit_gas=34_000),
)

BLAKE2F = Precompile(9, "blake2f", 0, 1)
POINT_EVALUATION = Precompile(0x0A, "point_evaluation", 50_000)

BLS12_381 = (  # EIP-2537
    Precompile(0x0B, "bls12_g1_add", 375),
    Precompile(0x0C, "bls12_g1_msm", 0, 12_000),
    Precompile(0x0D, "bls12_g2_add", 600),
    Precompile(0x0E, "bls12_g2_msm", 0, 22_500),
    Precompile(0x0F, "bls12_pairing", 37_700, 32_600),
    Precompile(0x10, "bls12_map_to_g1", 5500),
    Precompile(0x11, "bls12_map_to_g2", 23_800),
)

P256_VERIFY = Precompile(0x100, "p256_verify", 6900)  # EIP-7951
BLS_POSSESSION = Precompile(0xB00001, "bls_possession", 45_000)  # StableNet

BUILT_IN = {  # Each at its latest price.
    precompile.name: precompile
    for precompile in (
        *(*FRONTIER, MODEXP_EIP198, MODEXP_EIP2565, MODEXP_EIP7883, *BN254_EIP1108, BLAKE2F),
        *(POINT_EVALUATION, *BLS12_381, P256_VERIFY, BLS_POSSESSION),
    )
}


def full_name(name: str, among: Iterable[Precompile]) -> str:
    """`modexp` stands for the latest of its versions that is there."""
    names = [each.name for each in among]
    versions = [each for each in names if each.startswith(f"{name}_eip")]
    return name if name in names or not versions else versions[-1]


def runnable(precompile: Precompile | str) -> Precompile:
    """The precompile, or the built-in one of this name, if there is a routine to run for it."""
    if isinstance(precompile, Precompile) and (precompile.run or precompile.name in BUILT_IN):
        return precompile
    name = precompile.name if isinstance(precompile, Precompile) else str(precompile)
    if not isinstance(precompile, Precompile):
        name = full_name(name, BUILT_IN.values())
    if name not in BUILT_IN:
        raise ValueError(
            f"no built-in precompile is named {name!r}{suggestion(name, BUILT_IN)}; "
            "one of your own is a Precompile with a `run` function"
        )
    return BUILT_IN[name]
