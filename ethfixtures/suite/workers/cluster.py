"""A Dask client as an executor whose futures always end.

Those of `Client.get_executor` stay pending for ever if the scheduler is lost while a result is
being fetched, and drop the reason for a cancellation.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TYPE_CHECKING, ParamSpec, TypeVar

if TYPE_CHECKING:
    import distributed

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


class ClusterExecutor(Executor):
    """Its tasks are cancelled by closing the client."""

    def __init__(self, client: "distributed.Client") -> None:
        self._client = client

    def submit(
        self,
        function: Callable[_Arguments, _Value],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> Future[_Value]:
        future: Future[_Value] = Future()
        future.set_running_or_notify_cancel()

        def settle(remote: "distributed.Future[_Value]") -> None:
            try:
                future.set_result(remote.result())
            except Exception as error:
                future.set_exception(error)

        self._client.submit(function, *args, pure=False, **kwargs).add_done_callback(settle)
        return future
