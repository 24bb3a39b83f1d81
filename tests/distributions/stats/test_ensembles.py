import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from distributions.analysis.ensembles.members import binomial_error, error_correlation, survey
from distributions.analysis.reference import Sample, call_names
from distributions.stats.ensembles import stack, tree, vote
from distributions.stats.ensembles.training import LEARNERS, Model, train
from distributions.stats.ensembles.votes import credit
from predictors.domain.performance import accuracy

CLASSES = ("a", "b", "c", "d")


def ballots(*proteins):
    """For each protein, the classes that each member votes for."""
    return np.array([[[name in voted for name in CLASSES] for voted in members] for members in proteins])


def in_one(numbers):
    return np.eye(len(CLASSES), dtype=bool)[numbers]


def simulated(skills, proteins=1500, classes=4, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=proteins)
    knows = random.random((proteins, len(skills))) < skills
    calls = np.where(knows, truth[:, None], random.integers(classes, size=knows.shape))
    return calls[..., None] == np.arange(len(CLASSES)), in_one(truth)


def sample(truth):
    return Sample(CLASSES, np.arange(len(truth)), truth, [], {})


@pytest.mark.parametrize(
    ("members", "call", "confidence"),
    [
        (["a", "a", "b", "c"], "a", (2 + 4) / 10),
        (["b", "a", "c", "b"], "b", (2 + 3) / 10),
        (["bc", "a", "d", "cd"], "c", (2 + 3) / 10),  # a label for several classes votes for each
        (["b", "", "a", ""], "b", 2 / 3),  # abstaining
        (["a", "c", "a", "b"], "c", 4 / 10),
        (["a", "", "a", "b"], "b", 3 / 6),  # a tie goes to the best-ranked member
        (["a", "c", "c", "a"], "c", 5 / 10),
        (["", "bc", "", ""], "b|c", 1),
        (["", "", "", ""], "no call", 0),
    ],
)
def test_the_voting_formula_by_hand(members, call, confidence):
    model = Model("vote", vote.ranked([0.6, 0.9, 0.5, 0.7]))
    assert model.fitted["weights"] == [2, 4, 1, 3]
    called, sure = model.calls(ballots(members), CLASSES)
    assert (call_names(called, CLASSES), sure[0]) == ([call], pytest.approx(confidence))


def test_a_class_that_the_organism_lacks_is_never_called():
    called, _ = Model("vote", vote.ranked([0.9, 0.5])).calls(ballots(["a", "b"], ["a", "a"]), CLASSES, ["a"])
    assert call_names(called, CLASSES) == ["b", "no call"]


def test_the_binomial_error_by_hand():
    assert binomial_error(1, 0.3) == pytest.approx(0.3)
    assert binomial_error(2, 0.3) == pytest.approx(1 - 0.7**2)
    assert binomial_error(3, 0.3) == pytest.approx(3 * 0.09 * 0.7 + 0.027)
    assert binomial_error(5, 0.5) == pytest.approx(0.5)


@pytest.mark.parametrize("method", LEARNERS)
def test_members_of_pure_noise_give_a_matrix_at_chance(method):
    measured = []
    for seed in range(4):
        votes, truth = simulated([0] * 25, 600, seed=seed)
        model, called = train(method, votes, truth, CLASSES)
        measured.append(accuracy(sample(truth).matrix(called)))
    assert np.mean(measured) == pytest.approx(0.25, abs=0.025)  # three standard errors
    if method == "stack":  # and scoring on the training proteins would have shown a skill
        assert credit(model.calls(votes, CLASSES)[0], truth).mean() > 0.35


def test_a_proteins_own_class_does_not_rank_the_members_that_call_it():
    # Each member is right on half. Any fold that favours one leaves a training set that favours the other.
    votes, truth = ballots(*[["a", "b"], ["b", "a"]] * 10), in_one([0, 0, 1, 1] * 5)
    assert credit(train("vote", votes, truth, CLASSES)[1], truth).mean() < 0.5


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("method", LEARNERS)
def test_an_ensemble_beats_its_members_and_survives_json(method, classes):
    skills = [0.55, 0.5, 0.5, 0.45, 0.45]
    model, held_out = train(method, *(training := simulated(skills, classes=classes)), CLASSES)
    votes, truth = simulated(skills, classes=classes, seed=1)
    called, _ = Model(**json.loads(json.dumps(asdict(model), sort_keys=True))).calls(votes, CLASSES)
    assert (called == model.calls(votes, CLASSES)[0]).all()
    assert credit(called, truth).mean() > credit(votes, truth).mean(axis=0).max() + 0.05
    assert credit(held_out, training[1]).mean() == pytest.approx(credit(called, truth).mean(), abs=0.04)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_stack_gives_scikit_learns_probabilities(classes):
    votes, truth = simulated([0.6, 0.4, 0.2], classes=classes)
    flat = votes.reshape(len(votes), -1)
    ours = stack.scores(stack.fit(votes, truth, CLASSES, 0.3), votes, CLASSES)
    theirs = LogisticRegression(C=0.3).fit(flat, truth.argmax(axis=1)).predict_proba(flat)
    assert ours[:, :classes] == pytest.approx(theirs, abs=5e-3)


@pytest.mark.parametrize("learner", [tree, stack])
def test_a_protein_in_two_places_teaches_half_of_each(learner):
    votes = ballots(*[["a"]] * 200, *[["c"]] * 200)
    places = ballots(*[["a"], ["ab"]] * 100, *[["c"]] * 200)[:, 0]
    fitted = learner.fit(votes, places, CLASSES, learner.SETTINGS[-1])
    assert learner.scores(fitted, votes[:1], CLASSES)[0] == pytest.approx([0.75, 0.25, 0, 0], abs=0.01)


def test_a_tree_reads_as_rules():
    votes = ballots(*[["a", "c"], ["b", "c"], ["b", "d"], ["a", "d"], ["c", "d"], ["c", "c"]] * 10)
    fitted = tree.fit(votes, in_one([0, 1, 1, 0, 1, 1] * 10), CLASSES, 8)
    assert tree.rules(fitted, ["first", "second"]) == [
        tree.TreeRule(["first does not say a"], "b", 40, 1),
        tree.TreeRule(["first says a"], "a", 20, 1),
    ]


def test_rules_leave_out_what_a_single_vote_implies():
    truth = in_one([0] * 40 + [1] * 30 + [2] * 20)
    for last, conditions in (("c", ["m says b"]), ("cd", ["m says b", "m does not say a"])):
        fitted = tree.fit(ballots(*[["a"]] * 40, *[["b"]] * 30, *[[last]] * 10, *[[""]] * 10), truth, CLASSES, 8)
        assert tree.rules(fitted, ["m"])[1].conditions == conditions


def test_a_tied_leaf_makes_the_one_call_that_its_rule_states():
    votes = ballots(*[["a"]] * 20, *[["b"]] * 30, *[["c"]] * 20)
    model = Model("tree", tree.fit(votes, in_one([0, 1] * 10 + [1] * 30 + [2] * 20), CLASSES, 8), CLASSES)
    assert call_names(model.calls(ballots(["a"]), CLASSES)[0], CLASSES) == ["b"]


@pytest.mark.parametrize("method", ["tree", "stack"])
def test_a_class_that_the_reference_lacks_is_still_called_by_a_majority(method):
    model, _ = train(method, *simulated([0.7] * 3, classes=3), CLASSES)
    called, _ = model.calls(ballots(["d", "d", "a"], ["a", "a", "d"], ["", "", ""]), CLASSES)
    assert call_names(called, CLASSES) == ["d", "a", "no call"]


def test_error_correlation_is_over_the_proteins_that_both_call():
    random = np.random.default_rng(0)
    wrong, called = random.random((200, 3)) < [0.3, 0.5, 0], random.random((200, 3)) < 0.8
    both, values = called[:, 0] & called[:, 1], error_correlation(wrong, called)
    assert values[0][1] == values[1][0] == pytest.approx(np.corrcoef(wrong[both, :2].T)[0, 1])
    assert values[0][2] is None


def test_a_tool_that_knows_one_class_can_beat_chance():
    votes, truth = simulated([0.8, 0])
    votes[:, :, 1:] = False
    report = survey(votes, sample(truth), ["specialist", "noise"], ["", ""])
    assert ([one.beats_chance for one in report.members], report.suggested) == ([True, False], [])


def test_the_suggestion_leaves_out_noise_and_copies():
    votes, truth = simulated([0.7, 0.65, 0.65, 0.65, 0.6, 0], 3000, classes=2)
    names = ["best", "b", "c", "d", "e", "noise", "copy"]
    report = survey(np.concatenate([votes, votes[:, :1]], axis=1), sample(truth), names, [""] * 7)
    assert [one.name for one in report.members if not one.beats_chance] == ["noise"]
    assert report.correlation[0][6] == pytest.approx(1)
    assert set(report.suggested) == {"best", "b", "c", "d", "e"}
    five = next(subset for subset in report.subsets if len(subset.members) == 5)
    assert five.majority_error == pytest.approx(five.binomial_error, abs=0.01)
