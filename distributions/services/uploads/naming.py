"""Which proteome a name means, so that one proteome gets no twin and two get no common slug."""

import re
import unicodedata
from functools import cached_property, lru_cache

from distributions.models import Proteome, Upload
from predictors.domain.errors import InputError

# What tells one strain from another, beside letters and digits: pex3+, pex3-, ade2*.
SIGNS = re.compile(r"[^\W\x00-\x7f]|[+*#%&<>=~°±−]|(?<=\S)-(?!\w)")  # noqa: RUF001


class Directory:
    """The proteomes that there are, and those that waiting files are about to make."""

    def __init__(self) -> None:
        self._found: dict[str, str] = {}

    def slug_of(self, name: str) -> str:
        """The slug of the proteome that has this slug or name, however it is capitalised and spaced, or a new one."""
        if name not in self._found:
            slug = slug_for(name)
            exact = slug == name and Proteome.objects.filter(slug=slug).exists()
            self._found[name] = slug if exact else self._look_up(name, slug)
        return self._found[name]

    def _look_up(self, name: str, new: str) -> str:
        key = _key(name)
        alike = self._by_key.setdefault(key, {new: name})
        for matches in (lambda _, known: known == name, lambda slug, _: _key(slug) == key, lambda *_: True):
            slugs = [slug for slug, known in alike.items() if matches(slug, known)]
            if len(slugs) > 1:
                raise InputError(f"'{name}' could be the proteome '{slugs[0]}' or '{slugs[1]}'; give one of those")
            if slugs:
                break
        slug, known = slugs[0], alike[slugs[0]]
        # 0.1.0 dropped the signs from a slug, so that of 'Strain Δpex3' may be what 'Strain PEX3' comes to.
        if _key(known) != key == _key(SIGNS.sub(" ", known)):
            raise InputError(f"'{name}' and '{known}' would name the same proteome; rename one, or give '{slug}'")
        return slug

    @cached_property
    def _by_key(self) -> dict[str, dict[str, str]]:
        waiting = Upload.objects.filter(step__in=Upload.PENDING).exclude(proteome="").order_by()
        names = dict(waiting.values_list("proteome", "proteome_name").distinct())
        found: dict[str, dict[str, str]] = {}
        for slug, name in (names | dict(Proteome.objects.values_list("slug", "name"))).items():
            for text in (slug, name):
                found.setdefault(_key(text), {})[slug] = name
        return found


def slug_for(name: str) -> str:
    """A slug stays as it is. Unlike Django's slugify, this keeps 'v1.2' apart from 'v12', and 'Δpex3' from 'pex3'."""
    slug = name if re.fullmatch(r"[-\w]+", name, re.ASCII) else _key(name)
    if not slug or len(slug) > 100 or len(name) > 200:
        raise InputError(f"'{name[:200]}' cannot name a proteome: it needs letters or digits, and at most 100")
    return slug


@lru_cache(50_000)
def _key(name: str) -> str:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return re.sub(r"[^a-z0-9_]+", "-", SIGNS.sub(_spelled, plain.casefold())).strip("-")


def _spelled(sign: re.Match[str]) -> str:
    """A sign spelled out, by the telling word of its Unicode name, such as GREEK SMALL LETTER DELTA or PLUS SIGN."""
    name = re.sub(r"^(.* LETTER |.*IDEOGRAPH-|HYPHEN-)| SIGN$", "", unicodedata.name(sign[0], str(ord(sign[0]))))
    return f"-{name.lower()}-"
