from tests.engines.support import client_named

__all__ = ["client_named"]
