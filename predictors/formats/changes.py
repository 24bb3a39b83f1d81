"""Which files today's readers make something else of than earlier ones did, so that an upgrade reads those again."""

# Release 0.1.0 had version 1. When a reader changes what it makes of a file, raise this and name its format below.
READERS_VERSION = 2
_CHANGED_IN = {
    2: {
        *("counts", "deeploc", "hpa", "loctree", "psortb", "signalp"),
        *("table", "targetp", "tmhmm", "uniprot", "wolfpsort"),
    }
}


def reads_differently(format: str, read_with: int) -> bool:
    """Whether a file that was read as `format` by that version may now give other calls, or be refused.

    It may also be detected as another format now, as files that passed for plain tables are.
    """
    return any(format in formats for version, formats in _CHANGED_IN.items() if version > read_with)
