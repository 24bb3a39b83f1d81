"""Whether a set of calls is of a whole proteome, told from its size."""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from distributions.analysis.answers import Result
from predictors.domain.notes import Note

# Two sets are of the same proteins from this overlap up. A set below this share of another is only a part.
MOST = 0.8
# Calls that come to this many times the proteome's size are not of that proteome alone.
OVERSIZE = 1.5
# Hardly any proteome is smaller, whereas trial runs and the chunks that web servers take are.
SMALLEST = 1000
WEB_CHUNK = 500

AnyResult = TypeVar("AnyResult", bound=Result)


def is_part(proteins: int, whole: int) -> bool:
    return proteins < MOST * whole


def is_oversize(proteins: int, whole: int) -> bool:
    return proteins > OVERSIZE * whole


def whole_size(sizes: Iterable[int]) -> int:
    """A proteome's size, from its predictors' sets: the largest, unless it stands alone above two that agree."""
    first, second, third, *_ = sorted([*sizes, 0, 0, 0], reverse=True)
    outvoted = second >= SMALLEST and not is_part(third, second) and is_part(second, first)
    return second if outvoted else first


def size_notes(proteins: int, whole: int, *, stated: bool) -> list[Note]:
    """What to say of a set beside the size of its proteome, which was `stated` or is that of the other sets."""
    sizes = f"This set has {proteins:,} proteins and {'the proteome' if stated else 'a whole set'} {whole:,}"
    if is_part(proteins, whole):
        return [Note("partial", f"{sizes}, so these are not the proteome's shares.")]
    if is_oversize(proteins, whole):
        return [Note("oversize", f"{sizes}. Is it another proteome's, or does it count isoforms?")]
    return []


def beside(result: AnyResult, whole: int) -> AnyResult:
    """The result, marked if it is a part or too large beside a whole set of this size. 0 means that there is none."""
    whole = whole or result.proteins
    # A reference lists all that its database has, isoforms included.
    if result.kind == "experimental" and result.proteins > whole:
        return result
    notes = size_notes(result.proteins, whole, stated=False) or _few(result)
    return replace(result, partial=is_part(result.proteins, whole), notes=[*notes, *result.notes])


def _few(result: Result) -> list[Note]:
    """A lone chunk has no larger set to give it away, but a tool's run on an organism should not be this small."""
    is_run = result.kind == "ensemble" or (result.version and result.kind != "experimental")
    if not is_run or not (result.proteins == WEB_CHUNK or (result.organism and result.proteins < SMALLEST)):
        return []
    message = (
        f"Hardly any proteome has as few as {result.proteins:,} proteins. If these are one chunk of a run, or a chosen "
        "list, their shares are not the proteome's."
    )
    return [Note("few-proteins", message)]
