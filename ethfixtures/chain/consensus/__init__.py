"""The rules that differ between proof of work, proof of stake and other ways to agree."""
