"""PoWTests: Ethash's values for one header. The nonce need not meet the difficulty."""

from ethfixtures.chain.consensus import epochs
from ethfixtures.chain.consensus.work import epoch_of, hashimoto, missing_extra, seal_hash
from ethfixtures.models.pow import PowTest
from ethfixtures.verifiers.claims.values import compare
from ethfixtures.verifiers.results import Mismatch, Status, Verdict
from ethfixtures.wire.decoding import DecodeError
from ethfixtures.wire.header import decode_header


def verify_pow(test: PowTest) -> Verdict:
    if reason := missing_extra():
        return Verdict(status=Status.UNSUPPORTED, reason=reason)
    try:
        header = decode_header(test.header)
    except DecodeError as error:
        return Verdict(mismatches=(Mismatch("header", "a header", str(error)),))
    epoch = epoch_of(header)
    final, mix = hashimoto(header)
    return Verdict(
        mismatches=compare("nonce", test.nonce, header.nonce)
        + compare("header_hash", test.header_hash, seal_hash(header))
        + compare("seed", test.seed, epochs.seed(epoch))
        + compare("cache_size", test.cache_size, epochs.cache_size(epoch))
        + compare("full_size", test.full_size, epochs.dataset_size(epoch))
        + compare("cache_hash", test.cache_hash, epochs.cache_hash(epoch))
        + compare("mixHash", test.mix_hash, mix)
        + compare("header.mixHash", header.mix_hash, mix)
        + compare("result", test.result, final)
    )
