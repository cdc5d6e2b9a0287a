"""Why a case cannot be run. Verifying turns each into a status; only executing raises them."""


class MalformedCaseError(ValueError):
    """The test loads, but this case of it makes no sense."""
