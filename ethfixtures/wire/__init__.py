"""RLP forms of transactions, headers and receipts; signing and sender recovery."""
