"""A decision tree whose every question is whether one member votes for one class."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

import msgspec
import numpy as np

from distributions.stats.ensembles.votes import examples, rounded

# The most leaves. A curator will not read many more rules than this.
SETTINGS = (4, 8, 16, 32, 64)
# Smaller leaves come and go between folds, so the out-of-fold matrix would not describe the final tree.
SMALLEST_LEAF = 20

# A question has `member`, `class`, `yes` and `no`. A leaf has its `call`, and its training proteins' `counts`.
# The root also lists as `single` the members that never voted for two classes at once.
Node = TypedDict(
    "Node",
    {
        "member": int,
        "class": str,
        "yes": "Node",
        "no": "Node",
        "call": str,
        "counts": dict[str, int],
        "single": list[int],
    },
    total=False,
)
Path = tuple[tuple[int, str, bool], ...]


class TreeRule(msgspec.Struct):
    """A leaf in words. `confidence` is the share of its training `proteins` for which the `call` is right."""

    conditions: list[str]
    call: str
    proteins: int
    confidence: float


def fit(votes: np.ndarray, places: np.ndarray, classes: Sequence[str], setting: int) -> Node:
    from sklearn.tree import DecisionTreeClassifier

    smallest = (min(SMALLEST_LEAF, 1 + len(votes) // 20) - 0.5) / len(votes)  # less a half, for rounding
    learner = DecisionTreeClassifier(max_leaf_nodes=setting, min_weight_fraction_leaf=smallest, random_state=0)
    grown = learner.fit(*examples(votes.reshape(len(votes), -1), places)).tree_
    names = [classes[place] for place in learner.classes_]

    def node(number: int, above: np.ndarray) -> Node:
        proteins = grown.weighted_n_node_samples[number]
        counts = rounded(grown.value[number, 0] * proteins, proteins)
        standing = counts + above / (above.sum() + 1)  # a tie goes to the class that is commoner further up
        leaf: Node = {
            "call": names[standing.argmax()],
            "counts": {name: int(count) for name, count in zip(names, counts, strict=True) if count},
        }
        if grown.children_left[number] < 0:
            return leaf
        no, yes = node(grown.children_left[number], standing), node(grown.children_right[number], standing)
        if "call" in no and no["call"] == yes.get("call"):
            return leaf | {"call": no["call"]}  # the question would change no call
        member, place = divmod(int(grown.feature[number]), len(classes))
        return {"member": member, "class": classes[place], "yes": yes, "no": no}

    return node(0, np.zeros(len(names))) | {"single": np.flatnonzero(votes.sum(axis=2).max(axis=0) < 2).tolist()}


def scores(model: Node, votes: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class's share of the training proteins in the protein's leaf."""
    shares = np.zeros((len(votes), len(classes)))
    for path, leaf in _leaves(model):
        reached = np.ones(len(votes), dtype=bool)
        for member, name, answer in path:
            reached &= votes[:, member, classes.index(name)] == answer
        counts = np.array([leaf["counts"].get(name, 0) for name in classes])
        behind = np.array([name != leaf["call"] for name in classes])
        shares[reached] = counts / counts.sum() * (1 - 1e-9 * behind)  # so that the call wins a tie
    return shares


def rules(model: Node, members: Sequence[str]) -> list[TreeRule]:
    """One for each leaf. Every protein meets the conditions of exactly one."""
    found = []
    for path, leaf in _leaves(model):
        answers: dict[tuple[int, bool], list[str]] = {}
        for member, name, answer in sorted(path, key=lambda step: not step[2]):
            # Where a member has one vote, that it says one class implies that it does not say another.
            if answer or member not in model["single"] or (member, True) not in answers:
                answers.setdefault((member, answer), []).append(name)
        conditions = [
            f"{members[member]} says {' and '.join(names)}"
            if answer
            else f"{members[member]} does not say {' or '.join(names)}"
            for (member, answer), names in answers.items()
        ]
        proteins = sum(leaf["counts"].values())
        confidence = leaf["counts"][leaf["call"]] / proteins
        found.append(TreeRule(conditions, leaf["call"], proteins, confidence))
    return sorted(found, key=lambda rule: -rule.proteins)


def _leaves(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    if "counts" in node:
        yield path, node
    else:
        for answer, branch in ((True, node["yes"]), (False, node["no"])):
            yield from _leaves(branch, (*path, (node["member"], node["class"], answer)))
