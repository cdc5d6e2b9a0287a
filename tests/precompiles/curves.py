"""Points made by py-ecc, encoded for the precompiles."""

from py_ecc import optimized_bls12_381 as bls12
from py_ecc import optimized_bn128 as bn254

from tests.precompiles.support import words


def coordinates(curve, point):
    """The affine x and y as lists of numbers; all zero at infinity."""
    affine = (point[2], point[2]) if curve.is_inf(point) else curve.normalize(point)
    return [list(getattr(part, "coeffs", [part])) for part in affine]


def encode_bn254(point):
    x, y = coordinates(bn254, point)
    return words(*x[::-1], *y[::-1])


def encode_bls12(point):
    x, y = coordinates(bls12, point)
    return words(*x, *y, size=64)


def bn254_g1(scalar):
    return encode_bn254(bn254.multiply(bn254.G1, scalar % bn254.curve_order))


def bn254_g2(scalar):
    return encode_bn254(bn254.multiply(bn254.G2, scalar % bn254.curve_order))


def bls12_g1(scalar):
    return encode_bls12(bls12.multiply(bls12.G1, scalar % bls12.curve_order))


def bls12_g2(scalar):
    return encode_bls12(bls12.multiply(bls12.G2, scalar % bls12.curve_order))


def twist_point(start):
    """The first point of BN254's twist with x >= start. Hardly any of them lie in G2."""
    prime = bn254.field_modulus
    x = bn254.FQ2([start, 1])
    square = x**3 + bn254.b2
    power = square ** ((prime - 3) // 4)
    alpha = power * power * square
    y = (alpha + bn254.FQ2.one()) ** ((prime - 1) // 2) * power * square
    return (x, y, bn254.FQ2.one()) if y * y == square else twist_point(start + 1)
