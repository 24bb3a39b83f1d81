"""Things that a reader of a number should know."""

from dataclasses import dataclass

ASSUMED_VERSION = "assumed-version"


@dataclass(frozen=True)
class Note:
    """Scripts rely on `code`; `message` is for people and may be reworded."""

    code: str
    message: str

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}
