"""How each routine counts its work. Pricing needs no curve library."""

from collections.abc import Callable
from functools import partial
from typing import Final

from ethfixtures.evm.precompiles import modexp
from ethfixtures.forks.precompiles import Precompile

BLAKE2_INPUT_SIZE: Final = 213
BN254_PAIR_SIZE: Final = 192
BLS12_PAIR_SIZE: Final = 384
BLS12_G1_TERM_SIZE: Final = 160
BLS12_G2_TERM_SIZE: Final = 288

# EIP-2537: thousandths of the full price, for 1 to 128 terms.
# fmt: off
_G1_DISCOUNTS: Final = (
    1000, 949, 848, 797, 764, 750, 738, 728, 719, 712, 705, 698, 692, 687, 682, 677,
    673, 669, 665, 661, 658, 654, 651, 648, 645, 642, 640, 637, 635, 632, 630, 627,
    625, 623, 621, 619, 617, 615, 613, 611, 609, 608, 606, 604, 603, 601, 599, 598,
    596, 595, 593, 592, 591, 589, 588, 586, 585, 584, 582, 581, 580, 579, 577, 576,
    575, 574, 573, 572, 570, 569, 568, 567, 566, 565, 564, 563, 562, 561, 560, 559,
    558, 557, 556, 555, 554, 553, 552, 551, 550, 549, 548, 547, 547, 546, 545, 544,
    543, 542, 541, 540, 540, 539, 538, 537, 536, 536, 535, 534, 533, 532, 532, 531,
    530, 529, 528, 528, 527, 526, 525, 525, 524, 523, 522, 522, 521, 520, 520, 519,
)
_G2_DISCOUNTS: Final = (
    1000, 1000, 923, 884, 855, 832, 812, 796, 782, 770, 759, 749, 740, 732, 724, 717,
    711, 704, 699, 693, 688, 683, 679, 674, 670, 666, 663, 659, 655, 652, 649, 646,
    643, 640, 637, 634, 632, 629, 627, 624, 622, 620, 618, 615, 613, 611, 609, 607,
    606, 604, 602, 600, 598, 597, 595, 593, 592, 590, 589, 587, 586, 584, 583, 582,
    580, 579, 578, 576, 575, 574, 573, 571, 570, 569, 568, 567, 566, 565, 563, 562,
    561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 552, 551, 550, 549, 548, 547,
    546, 545, 545, 544, 543, 542, 541, 541, 540, 539, 538, 537, 537, 536, 535, 535,
    534, 533, 532, 532, 531, 530, 530, 529, 528, 528, 527, 526, 526, 525, 524, 524,
)
# fmt: on


def price_by_words(precompile: Precompile, data: bytes) -> int:
    return precompile.base_gas + precompile.unit_gas * ((len(data) + 31) // 32)


def _price_by_pairs(size: int, precompile: Precompile, data: bytes) -> int:
    return precompile.base_gas + precompile.unit_gas * (len(data) // size)


def _price_by_terms(
    size: int, discounts: tuple[int, ...], precompile: Precompile, data: bytes
) -> int:
    terms = len(data) // size
    discount = discounts[min(terms, len(discounts)) - 1]
    return precompile.base_gas + precompile.unit_gas * terms * discount // 1000


def _price_by_rounds(precompile: Precompile, data: bytes) -> int:
    rounds = int.from_bytes(data[:4]) if len(data) == BLAKE2_INPUT_SIZE else 0
    return precompile.base_gas + precompile.unit_gas * rounds


def _price_with_floor(formula: Callable[[bytes], int], precompile: Precompile, data: bytes) -> int:
    return max(precompile.base_gas, formula(data))


# Every other routine is priced by words.
PRICES: Final[dict[str, Callable[[Precompile, bytes], int]]] = {
    "modexp_eip198": partial(_price_with_floor, modexp.gas_eip198),
    "modexp_eip2565": partial(_price_with_floor, modexp.gas_eip2565),
    "modexp_eip7883": partial(_price_with_floor, modexp.gas_eip7883),
    "bn254_pairing": partial(_price_by_pairs, BN254_PAIR_SIZE),
    "blake2f": _price_by_rounds,
    "bls12_g1_msm": partial(_price_by_terms, BLS12_G1_TERM_SIZE, _G1_DISCOUNTS),
    "bls12_g2_msm": partial(_price_by_terms, BLS12_G2_TERM_SIZE, _G2_DISCOUNTS),
    "bls12_pairing": partial(_price_by_pairs, BLS12_PAIR_SIZE),
}
