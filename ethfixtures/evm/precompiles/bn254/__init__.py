"""The BN254 curve (alt_bn128) of EIP-196 and EIP-197, on GMP integers."""
