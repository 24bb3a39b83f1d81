"""How a tool was run, such as fast or gram-positive. The mode picks the matrix."""

from collections.abc import Collection

from predictors.domain.errors import InputError

_MODES = {
    "eukarya": ("euk", "euka", "eukaryote", "eukaryotes", "eukaryota"),
    "gram-positive": ("gram+", "grampositive", "positive"),
    "gram-negative": ("gram-", "gramnegative", "negative"),
    "archaea": ("arch",),
    "bacteria": ("bact",),
    "fungi": ("fungal",),
    "plant": ("pl",),
    "non-plant": ("non-pl",),
}


def mode_named(word: str) -> str:
    word = word.lower()
    return next((mode for mode, words in _MODES.items() if word.replace(" ", "").replace("_", "") in words), word)


def run_mode(stated: str | None, given: str, ref: str, known: Collection[str] | None) -> str:
    """A run's mode, from what the file states and what the user gave.

    Where `known` is None, any mode will do, as it is written.
    """
    if stated:
        if given and mode_named(given) != stated:
            raise InputError(f"the file says that it was run in {stated} mode, not in {given} mode")
        return stated
    if not given or known is None or given.lower() in known:
        return given.lower()
    if mode_named(given) not in known:
        modes = ", ".join(sorted(known)) or "none"
        raise InputError(f"{ref} has no mode '{given}'; the known ones are: {modes}", asks="mode")
    return mode_named(given)
