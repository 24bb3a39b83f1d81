"""Rules over several tools' calls, such as `signalp = Signal peptide and not tmhmm = membrane`.

A rule is parsed into the values below, and no part of it is ever run as code.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import NoReturn

import numpy as np

from predictors.domain.errors import InputError

MET, NOT_MET = "Meets the rule", "other"
LONGEST = 2000
DEEPEST = 20
WORDS = ("if", "and", "or", "not", "is", "=", "==", "!=", "(", ")")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[!=]?=|[()]|[^\s()=!'"]+|\S""")
_CURLY_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


@dataclass(frozen=True)
class Condition:
    """A member calls the protein this class."""

    member: str
    name: str

    def __str__(self) -> str:
        return f"{_quoted(self.member)} = {_quoted(self.name)}"


@dataclass(frozen=True)
class Joined:
    """Parts of a rule, joined. `word` is 'and' or 'or' of several parts, or 'not' of one."""

    word: str
    parts: tuple["Part", ...]

    def __str__(self) -> str:
        texts = [f"({part})" if isinstance(part, Joined) and part.word != "not" else str(part) for part in self.parts]
        return f"not {texts[0]}" if self.word == "not" else f" {self.word} ".join(texts)


Part = Condition | Joined


@dataclass(frozen=True)
class Rule:
    """A protein that meets `test` is called `name`, and any other `NOT_MET`."""

    name: str
    test: Part

    def __str__(self) -> str:
        return str(self.test) if self.name == MET else f"{_quoted(self.name)} if {self.test}"

    @property
    def conditions(self) -> list[Condition]:
        return list(dict.fromkeys(_conditions(self.test)))

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(condition.member for condition in self.conditions))

    @property
    def steps(self) -> tuple[Part, ...]:
        """The parts that a protein must pass one after another."""
        return self.test.parts if isinstance(self.test, Joined) and self.test.word == "and" else (self.test,)

    def reworded(self, change: Callable[[Condition], Condition]) -> "Rule":
        def changed(part: Part) -> Part:
            return change(part) if isinstance(part, Condition) else Joined(part.word, tuple(map(changed, part.parts)))

        return replace(self, test=changed(self.test))


def passing(part: Part, holds: Mapping[Condition, np.ndarray]) -> np.ndarray:
    """Which proteins pass, given which meet each condition."""
    if isinstance(part, Condition):
        return holds[part]
    each = [passing(inner, holds) for inner in part.parts]
    return ~each[0] if part.word == "not" else reduce(np.logical_and if part.word == "and" else np.logical_or, each)


def parse_rule(text: str) -> Rule:
    """Reads `[CLASS if] TEST`. A test is `TOOL = CLASS`, or tests under `and`, `or`, `not` and brackets."""
    if len(text) > LONGEST:
        raise InputError(f"the rule has {len(text):,} characters, and the limit is {LONGEST:,}")
    tokens = deque(_TOKEN.findall(text.translate(_CURLY_QUOTES)))
    name = MET
    if "if" in map(str.lower, tokens):
        name = _phrase(tokens, "the class that it predicts")
        _expect(tokens, "'if'", "if")
    if name.lower() == NOT_MET or "|" in name:
        raise InputError(f"a rule cannot predict '{name}': that is its name for the rest, or has a '|'")
    test = _test(tokens, 0)
    if tokens:
        _refuse(tokens, "'and' or 'or'")
    return Rule(name, test)


def _test(tokens: deque[str], depth: int) -> Part:
    parts, words = [_single(tokens, depth)], set()
    while word := _take(tokens, "and", "or"):
        words.add(word)
        parts.append(_single(tokens, depth))
    if len(words) > 1:
        raise InputError("the rule mixes 'and' with 'or'; put brackets around the parts that belong together")
    return Joined(words.pop(), tuple(parts)) if words else parts[0]


def _single(tokens: deque[str], depth: int) -> Part:
    if depth > DEEPEST:
        raise InputError(f"the rule is nested more than {DEEPEST} deep")
    if _take(tokens, "not"):
        return Joined("not", (_single(tokens, depth + 1),))
    if _take(tokens, "("):
        inner = _test(tokens, depth + 1)
        _expect(tokens, "')'", ")")
        return inner
    member = _phrase(tokens, "a tool")
    sign = _expect(tokens, f"'=' and a class after '{member}'", "=", "==", "!=", "is")
    negated = sign == "!=" or _take(tokens, "not")
    condition = Condition(member, _phrase(tokens, f"a class of '{member}'"))
    return Joined("not", (condition,)) if negated else condition


def _phrase(tokens: deque[str], wanted: str) -> str:
    """A quoted text, or the words up to the next that has a meaning of its own."""
    if tokens and tokens[0][0] in "'\"" and tokens[0][1:-1].strip():
        return tokens.popleft()[1:-1].strip()
    words = []
    while tokens and tokens[0].lower() not in WORDS and tokens[0][0] not in "'\"!":
        words.append(tokens.popleft())
    return " ".join(words) or _refuse(tokens, wanted)


def _take(tokens: deque[str], *words: str) -> str:
    return tokens.popleft().lower() if tokens and tokens[0].lower() in words else ""


def _expect(tokens: deque[str], wanted: str, *words: str) -> str:
    return _take(tokens, *words) or _refuse(tokens, wanted)


def _refuse(tokens: deque[str], wanted: str) -> NoReturn:
    place = f"at '{' '.join(tokens)[:40]}'" if tokens else "at its end"
    raise InputError(
        f"the rule needs {wanted} {place}. Write it like: signalp = Signal peptide and not tmhmm = membrane. "
        "Put a name in quotes if it has brackets or a word such as 'and'"
    )


def _conditions(part: Part) -> Iterator[Condition]:
    if isinstance(part, Condition):
        yield part
    else:
        for inner in part.parts:
            yield from _conditions(inner)


def _quoted(name: str) -> str:
    words = name.split(" ")
    if _TOKEN.findall(name) == words and not any(word.lower() in WORDS or word[0] in "'\"!" for word in words):
        return name
    return f'"{name}"' if "'" in name else f"'{name}'"
