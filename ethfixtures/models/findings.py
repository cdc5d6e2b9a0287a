"""What a close look at one test's JSON finds, each thing with its path."""

from typing import Final

from ethfixtures.models.scalars import Reader

_FAULTS_SHOWN: Final = 5
_KEY_SHOWN: Final = 80


def member_path(path: str, key: str) -> str:
    """Keys are users' text, so any but a short and printable one is cut and quoted."""
    if len(key) > _KEY_SHOWN:
        key = key[:_KEY_SHOWN] + "..."
    if not key or not key.isprintable():
        return f"{path}[{key!r}]"
    return f"{path}.{key}" if path else key


class Findings:
    def __init__(self) -> None:
        self.unknown: list[str] = []
        self.fault_count = 0
        self._faults: list[str] = []

    def fault(self, path: str, cause: str) -> None:
        self.fault_count += 1
        if self.fault_count <= _FAULTS_SHOWN:
            self._faults.append(f"{path}: {cause}" if path else cause)

    def attempt(self, read: Reader, value: object, path: str) -> bool:
        """Whether the value can be read. If not, that is noted as a fault."""
        try:
            read(value, None)
        except ValueError as error:
            self.fault(path, str(error))
            return False
        return True

    def reason(self) -> str:
        hidden = self.fault_count - len(self._faults)
        return "; ".join(self._faults) + (f"; and {hidden} more" if hidden else "")
