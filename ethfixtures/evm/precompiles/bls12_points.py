"""The groups of BLS12-381, from whichever library the platform's install has."""

from typing import TYPE_CHECKING

try:
    from py_arkworks_bls12381 import GT, G1Point, G2Point, Scalar
except ModuleNotFoundError:
    if not TYPE_CHECKING:
        from ethfixtures.evm.precompiles.bls12_substitute import GT, G1Point, G2Point, Scalar

__all__ = ["GT", "G1Point", "G2Point", "Scalar"]
