"""Why an engine gives no outcome."""


class UnsupportedCaseError(Exception):
    """The engine cannot run this case."""


class UnknownEngineError(LookupError):
    """The name given for an engine leads to none that can be used."""


class ClientError(RuntimeError):
    """A client crashed, fell silent, or gave an answer that cannot be trusted."""


class NoAccountsError(ClientError):
    """The client gives a state's root, and has no way to list its accounts."""


class ChainFailedError(Exception):
    """An engine that runs a blockchain test whole has failed it, for the reason given."""
