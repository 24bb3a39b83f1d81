"""Version numbers as people write them."""


def same_version(first: str, second: str) -> bool:
    """'v6', '6' and '6.0' are one version."""
    return len({number.lower().removeprefix("v").removesuffix(".0") for number in (first, second)}) == 1
