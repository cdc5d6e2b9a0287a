"""What a call to a precompile costs, and what it returns."""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Final, cast

from ethfixtures.evm.context import run_in
from ethfixtures.evm.frame import Frame
from ethfixtures.evm.halts import HaltError
from ethfixtures.evm.precompiles.prices import PRICES, price_by_words
from ethfixtures.evm.precompiles.words import Routine
from ethfixtures.forks.precompiles import Precompile

# Named rather than imported, so that a curve library loads only when its routine first runs.
ROUTINES: Final = {
    "ecrecover": "secp256k1:recover",
    "sha256": "digests:sha256",
    "ripemd160": "digests:ripemd160",
    "identity": "digests:identity",
    "modexp_eip198": "modexp:exponentiate",
    "modexp_eip2565": "modexp:exponentiate",
    "modexp_eip7883": "modexp:exponentiate_bounded",
    "bn254_add": "bn254.calls:add",
    "bn254_multiply": "bn254.calls:multiply",
    "bn254_pairing": "bn254.calls:check_pairing",
    "blake2f": "blake2:compress",
    "point_evaluation": "kzg:evaluate_point",
    "bls12_g1_add": "bls12:add_g1",
    "bls12_g1_msm": "bls12:sum_multiples_g1",
    "bls12_g2_add": "bls12:add_g2",
    "bls12_g2_msm": "bls12:sum_multiples_g2",
    "bls12_pairing": "bls12:check_pairing",
    "bls12_map_to_g1": "bls12:map_to_g1",
    "bls12_map_to_g2": "bls12:map_to_g2",
    "p256_verify": "p256:verify",
    "bls_possession": "bls_signatures:check_possession",
}


def price(precompile: Precompile, data: bytes) -> int:
    """The gas for a call with this input, which may be far more than any call can pay."""
    if precompile.price is not None:
        gas = precompile.price(data)
        if type(gas) is not int or gas < 0:
            raise ValueError(f"the price of {precompile.name} is {gas!r:.80}, not an amount of gas")
        return gas
    if precompile.run is not None:
        return price_by_words(precompile, data)
    return PRICES.get(precompile.name, price_by_words)(precompile, data)


def run(precompile: Precompile, data: bytes) -> bytes | None:
    """The output of a built-in routine whose price has been paid, or None if the call fails."""
    return _load(precompile.name)(data)


def run_own(precompile: Precompile, data: bytes, frame: Frame) -> bytes | None:
    """The same for a user's. With a context it may instead end the frame itself."""
    routine = cast("Callable[..., object]", precompile.run)
    try:
        output = run_in(frame, routine, data) if precompile.takes_context else routine(data)
    except HaltError as halt:
        frame.halt(str(halt))
        return None
    if not isinstance(output, bytes | None):
        raise TypeError(f"{precompile.name} gave {output!r:.80}, neither bytes nor None")
    return output


@cache
def _load(name: str) -> Routine:
    if name not in ROUTINES:
        raise ValueError(f"no built-in precompile is named {name!r}: give it a `run` function")
    routine: Routine = resolve_name(f"{__package__}.{ROUTINES[name]}")
    return routine
