"""The trie, its node stores, the snapshot and the journal."""
