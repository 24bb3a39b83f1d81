"""How much one file may hold."""

from dataclasses import dataclass

from predictors.domain.errors import InputError


@dataclass(frozen=True)
class Limits:
    unpacked_bytes: int = 5 * 10**9
    proteins: int = 50_000_000
    archive_members: int = 5000

    def check_size(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise InputError(f"the file is over the limit of {self.unpacked_bytes:,} bytes, unpacked; split it")

    def check_proteins(self, proteins: int) -> None:
        if proteins > self.proteins:
            raise InputError(f"there are more proteins than the limit of {self.proteins:,}; split the file")


DEFAULT_LIMITS = Limits()
