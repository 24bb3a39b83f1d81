"""Version numbers as people write them."""

# The one version of a source that has no releases to tell apart.
UNVERSIONED = "unversioned"


def same_version(first: str, second: str) -> bool:
    """Whether two numbers name one version, as 'v6', '6' and '6.0' do."""
    return len({number.lower().removeprefix("v").removesuffix(".0") for number in (first, second)}) == 1


def title_of(predictor: str, number: str) -> str:
    """A version's name in a paper, such as 'DeepLoc 2.0'."""
    return predictor if number == UNVERSIONED else f"{predictor} {number}"
