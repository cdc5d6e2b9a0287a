import json

import pytest
from py_ecc.bls import G2ProofOfPossession as Scheme
from py_ecc.optimized_bls12_381 import curve_order

from ethfixtures.evm.precompiles.bls_signatures import (
    decode_key,
    decode_signature,
    verify_aggregate,
)
from ethfixtures.evm.precompiles.routines import price, run
from ethfixtures.forks.precompiles import BLS_POSSESSION
from tests.precompiles.support import FALSE, TRUE

KEY = Scheme.SkToPk(5)
INFINITE_SIGNATURE = b"\xc0" + bytes(95)


def test_an_aggregate_needs_exactly_its_signers_and_message():
    keys = [decode_key(Scheme.SkToPk(secret)) for secret in (5, 6, 7)]
    signature = decode_signature(Scheme.Aggregate([Scheme.Sign(each, b"seal") for each in (5, 6)]))
    assert verify_aggregate(keys[:2], b"seal", signature)
    assert not verify_aggregate(keys[:2], b"other", signature)
    assert not verify_aggregate(keys[:1], b"seal", signature)
    assert not verify_aggregate(keys, b"seal", signature)


def test_keys_that_sum_to_infinity_prove_nothing():
    opposite = [decode_key(KEY), decode_key(Scheme.SkToPk(curve_order - 5))]
    for keys in ([], opposite):
        assert not verify_aggregate(keys, b"seal", decode_signature(INFINITE_SIGNATURE))


def test_possession_is_proved_under_the_signing_domain():
    assert run(BLS_POSSESSION, KEY + Scheme.Sign(5, KEY)) == TRUE
    assert run(BLS_POSSESSION, KEY + Scheme.PopProve(5)) == FALSE
    assert run(BLS_POSSESSION, KEY + INFINITE_SIGNATURE) == FALSE


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(KEY[:47], id="short key"),
        pytest.param(KEY + INFINITE_SIGNATURE[:95], id="short signature"),
        pytest.param(KEY + INFINITE_SIGNATURE + b"\0", id="too long"),
        pytest.param(b"\xc0" + bytes(47) + INFINITE_SIGNATURE, id="key at infinity"),
        pytest.param(b"\x80" + bytes(47) + INFINITE_SIGNATURE, id="key outside the subgroup"),
        pytest.param(KEY + b"\x80" + (2).to_bytes(95), id="signature outside the subgroup"),
        pytest.param(KEY + b"\xc0" + (1).to_bytes(95), id="infinity with an x"),
        pytest.param(KEY + b"\xe0" + bytes(95), id="infinity with a sign"),
    ],
)
def test_bad_input_fails_the_call(data):
    assert run(BLS_POSSESSION, data) is None


@pytest.mark.parametrize("name", ["blsPoP.json", "fail-blsPoP.json"])
def test_stablenet_vectors(corpus, name):
    vectors = json.loads((corpus / "stablenet/precompiles" / name).read_text())
    assert len(vectors) == 4
    for vector in vectors:
        # One input has an odd digit at its end, which Go's decoder drops.
        data = bytes.fromhex(vector["Input"][: len(vector["Input"]) // 2 * 2])
        if "ExpectedError" in vector:
            assert run(BLS_POSSESSION, data) is None
        else:
            assert run(BLS_POSSESSION, data) == bytes.fromhex(vector["Expected"])
            assert price(BLS_POSSESSION, data) == vector["Gas"]
