"""Each fork as frozen feature data."""
