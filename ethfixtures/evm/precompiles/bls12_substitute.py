"""What we use of py-arkworks-bls12381, on py-ecc, for platforms where the former has no wheel.

The names are that library's. Bad bytes raise ValueError, as they do there.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, ClassVar, Final, Self

from py_ecc import optimized_bls12_381 as curve
from py_ecc.bls import hash_to_curve as hashing
from py_ecc.bls import point_compression as compression

from ethfixtures.evm.precompiles.words import split

_ELEMENT_SIZE: Final = 48


class Scalar:
    def __init__(self, number: int) -> None:
        self._number: int = number % curve.curve_order

    @classmethod
    def from_be_bytes_mod_order(cls, data: bytes) -> Self:
        return cls(int.from_bytes(data))

    @classmethod
    def from_be_bytes(cls, data: bytes) -> Self:
        if int.from_bytes(data) >= curve.curve_order:
            raise ValueError("the scalar is not below the order of the group")
        return cls(int.from_bytes(data))

    def __neg__(self) -> "Scalar":
        return Scalar(-self._number)

    def __int__(self) -> int:
        return self._number


class _Point:
    """A point in py-ecc's projective form. Without an argument it is the generator."""

    _GENERATOR: ClassVar[Any]
    _INFINITY: ClassVar[Any]
    _B: ClassVar[Any]  # The curve is y² = x³ + b.
    _DEGREE: ClassVar[int]  # Of the coordinates' field, over the prime field.

    def __init__(self, projective: Any = None) -> None:
        self.projective = projective or self._GENERATOR

    @classmethod
    def identity(cls) -> Self:
        return cls(cls._INFINITY)

    @classmethod
    def from_xy_bytes_unchecked_be(cls, data: bytes) -> Self:
        x, y = cls._coordinates(data, 2)
        point = (x, y, x.one()) if any(data) else cls._INFINITY
        if not curve.is_on_curve(point, cls._B):
            raise ValueError("the point is not on the curve")
        return cls(point)

    @classmethod
    def from_xy_bytes_be(cls, data: bytes) -> Self:
        return cls.from_xy_bytes_unchecked_be(data)._in_subgroup()

    @classmethod
    def multiexp_unchecked(cls, points: Sequence[Self], scalars: Sequence[Scalar]) -> Self:
        terms = (point * scalar for point, scalar in zip(points, scalars, strict=True))
        return sum(terms, cls.identity())

    def to_xy_bytes_be(self) -> bytes:
        if curve.is_inf(self.projective):
            return bytes(2 * self._DEGREE * _ELEMENT_SIZE)
        x, y = curve.normalize(self.projective)
        return _pack(*([x.n, y.n] if self._DEGREE == 1 else [*x.coeffs, *y.coeffs]))

    def __add__(self, other: Self) -> Self:
        return type(self)(curve.add(self.projective, other.projective))

    def __neg__(self) -> Self:
        return type(self)(curve.neg(self.projective))

    def __sub__(self, other: Self) -> Self:
        return self + -other

    def __mul__(self, scalar: Scalar) -> Self:
        return type(self)(curve.multiply(self.projective, int(scalar)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Point) and self.to_xy_bytes_be() == other.to_xy_bytes_be()

    def _in_subgroup(self) -> Self:
        point = self.projective
        if not (curve.is_inf(point) or curve.is_inf(curve.multiply(point, curve.curve_order))):
            raise ValueError("the point is outside the subgroup")
        return self

    @classmethod
    def _coordinates(cls, data: bytes, count: int) -> list[Any]:
        numbers = _unpack(data, count * cls._DEGREE)
        if max(numbers) >= curve.field_modulus:
            raise ValueError("a coordinate is not below the modulus")
        if cls._DEGREE == 1:
            return [curve.FQ(number) for number in numbers]
        return [curve.FQ2(numbers[start : start + 2]) for start in range(0, len(numbers), 2)]


class G1Point(_Point):
    _GENERATOR, _INFINITY, _B, _DEGREE = curve.G1, curve.Z1, curve.b, 1

    @classmethod
    def map_from_fp_be(cls, data: bytes) -> Self:
        return cls(hashing.clear_cofactor_G1(hashing.map_to_curve_G1(*cls._coordinates(data, 1))))

    @classmethod
    def from_compressed_bytes(cls, data: bytes) -> Self:
        return cls(compression.decompress_G1(*_unpack(data, 1)))._in_subgroup()

    def to_compressed_bytes(self) -> bytes:
        return _pack(compression.compress_G1(self.projective))


class G2Point(_Point):
    _GENERATOR, _INFINITY, _B, _DEGREE = curve.G2, curve.Z2, curve.b2, 2

    @classmethod
    def map_from_fp2_be(cls, data: bytes) -> Self:
        return cls(hashing.clear_cofactor_G2(hashing.map_to_curve_G2(*cls._coordinates(data, 1))))

    @classmethod
    def hash_to_curve(cls, message: bytes, domain: bytes) -> Self:
        return cls(hashing.hash_to_G2(message, domain, sha256))

    @classmethod
    def from_compressed_bytes(cls, data: bytes) -> Self:
        return cls(compression.decompress_G2(_unpack(data, 2)))._in_subgroup()

    def to_compressed_bytes(self) -> bytes:
        return _pack(*compression.compress_G2(self.projective))


class GT:
    @staticmethod
    def pairing_check(firsts: Sequence[G1Point], seconds: Sequence[G2Point]) -> bool:
        product = one = curve.FQ12.one()
        for first, second in zip(firsts, seconds, strict=True):
            product *= curve.pairing(second.projective, first.projective, final_exponentiate=False)
        return bool(curve.final_exponentiate(product) == one)


def _unpack(data: bytes, count: int) -> list[int]:
    if len(data) != count * _ELEMENT_SIZE:
        raise ValueError(f"there must be {count} field elements")
    return [int.from_bytes(element) for element in split(data, _ELEMENT_SIZE)]


def _pack(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(_ELEMENT_SIZE) for number in numbers)
