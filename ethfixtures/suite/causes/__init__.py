"""Why a case fails, in words that all failures of one fault share."""
