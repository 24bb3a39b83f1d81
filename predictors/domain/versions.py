"""Version numbers as people write them."""


def same_version(first: str, second: str) -> bool:
    """'v6', '6' and '6.0' are one version."""
    return len({number.lower().removeprefix("v").removesuffix(".0") for number in (first, second)}) == 1


def title_of(predictor: str, number: str) -> str:
    """A version's name in a paper, such as 'DeepLoc 2.0'."""
    return predictor if number == "unversioned" else f"{predictor} {number}"
