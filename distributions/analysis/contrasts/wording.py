"""A contrast in words: its verdict, and text for a paper's methods."""

from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.methods_text import with_references
from distributions.analysis.wording import percent, series
from distributions.stats.chance import LEVEL

NAMED = 3  # classes on each side of a verdict
MODEL = (
    "Differences in class shares were corrected for prediction errors with {software}. It works back from the "
    "difference in calls to that in true shares through the confusion matrix, as earlier corrections do for one share "
    "(Rogan and Gladen, 1978; Marot-Lassauzaie et al., 2018), in a Bayesian model that lets the error rates differ "
    "from the benchmark's and between the two sides. Errors that the sides share cancel in a difference."
)
UNITS = {
    "proteomes": "We compared {a} with {b}.",
    "list": "We compared a list of {proteins:,} proteins with the other {others:,} of the proteome.",
    "groups": "We compared the mean shares of {m:,} proteomes ({a}) with those of {n:,} ({b}), taking the proteome as "
    "the unit.",
}


def verdict(contrast: Contrast) -> str:
    """One sentence, also when nothing can be told apart."""
    a, b, differences = contrast.a.name, contrast.b.name, contrast.differences
    names = sorted(contrast.questions, key=lambda name: -abs(differences[name].value))
    as_called = "" if contrast.corrected else ", going by the uncorrected calls"

    def sized(name: str) -> str:
        one = differences[name]
        ends = f", 95% interval {percent(one.low, '+')} to {percent(one.high, '+')}" * (one.low != one.high)
        return f"{name} ({percent(one.value, '+')} points{ends})"

    if found := [name for name in names if differences[name].differs]:
        ways = {
            "larger": [name for name in found if differences[name].value > 0],
            "smaller": [name for name in found if differences[name].value < 0],
        }
        (way, some), *others = ((way, series(map(sized, some), NAMED)) for way, some in ways.items() if some)
        rest = "".join(f", and {way} for {some}" for way, some in others)
        return f"The share is {way} in {a} than in {b} for {some}{rest}{as_called}."
    if not any(one.low or one.high for one in differences.values()):
        return f"The shares of {a} and {b} are the same{as_called}."
    start = f"No class can be told apart between {a} and {b}"
    if suspects := [name for name in names if differences[name].p <= LEVEL]:
        errors = "the tool's errors" if len(contrast.tools) == 1 else "the tools' errors"
        if contrast.corrected and len(contrast.tools) > 1 and len(names) > 1:
            errors = f"in one of {len(names)} classes {errors}"
        if contrast.design == "groups":
            errors = "the spread among the proteomes" + f" or {errors}" * (
                contrast.corrected or len(contrast.tools) > 1
            )
        largest = sized(suspects[0])
        return f"{start}: the calls differ, but {errors} could explain that, even for {largest}."
    return f"{start}: chance could explain the largest difference, in {sized(names[0])}{as_called}."


def methods_text(contrast: Contrast) -> str:
    a, b, groups = contrast.a, contrast.b, contrast.design == "groups"
    sizes = {"proteins": a.proteomes[0].proteins, "others": b.proteomes[0].proteins}
    sentences = [UNITS[contrast.design].format(a=a.name, b=b.name, m=len(a.proteomes), n=len(b.proteomes), **sizes)]
    if contrast.corrected:
        sentences.append(MODEL.format(software=contrast.software))
    else:
        sentences.append(f"Class shares were counted with {contrast.software}, and not corrected.")
    if groups:
        sentences.append("The 95% intervals allow for the spread of shares within each group, by Student's t.")
    elif contrast.corrected:
        sentences.append("The 95% intervals are of the actual difference between these proteins.")
    test = "Welch's t-test on the proteomes' shares" if groups else "Fisher's exact test"
    sentences.append(
        f"A class was taken to differ if its calls differed at the 5% level ({test}, two-sided, with Holm's "
        f"correction for the number of classes){' and its interval excluded 0' * (contrast.corrected or groups)}."
    )
    if contrast.corrected and len(contrast.tools) > 1:
        sentences.append("The interval had to do so after Holm's correction too.")
    sentences += [note.message for note in contrast.notes if note.code != "caveat"]
    return with_references(*(tool.description for tool in contrast.tools), " ".join(sentences))
