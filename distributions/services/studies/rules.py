"""Rules across tools, as a kind of ensemble."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.http import StreamingHttpResponse

from distributions.analysis.ensembles.rules import find_class, label_maps, rule_scheme
from distributions.models import Ensemble, PredictionSet
from distributions.services.downloads import csv_response
from distributions.services.studies.ensembles import applications_of, check_members, start_ensemble
from distributions.services.uploads.sets import calls_held
from distributions.stats.ensembles.rule import MET, NOT_MET, Condition, Rule, parse_rule
from predictors.accounts.access import require
from predictors.domain.errors import InputError, NotFound
from predictors.domain.labels import listed
from predictors.domain.matrix import spelling
from predictors.history.locking import writing
from predictors.models import Role, Scheme, User, Version
from predictors.services.entries import save_entry
from predictors.services.snapshot import Snapshot, load_registry


def request_rule(*, slug: str, name: str, rule: str, members: Sequence[Version] = (), actor: User | None) -> Ensemble:
    """The rule is stored with each tool's version and each class's own name. `members` may say which versions."""
    require(actor, Role.CONTRIBUTOR, "build an ensemble")
    registry = load_registry()

    def settled(condition: Condition) -> Condition:
        version = _version(condition.member, members, registry)
        return Condition(version.ref, find_class(condition, label_maps(registry.tools[version.pk], None))[1])

    parsed = parse_rule(rule).reworded(settled)
    if unused := [version.ref for version in members if version.ref not in parsed.members]:
        raise InputError(f"the rule does not name {listed(unused)}")
    versions = [registry.find_version(ref) for ref in parsed.members]
    check_members(versions, fewest=1)
    parse_rule(str(parsed))  # The full names may make it too long.
    ensemble = Ensemble(slug=slug, name=name, method=Ensemble.Method.RULE, trained={"rule": str(parsed)})
    with writing():
        ensemble.scheme = _scheme(parsed, ensemble, actor)
        return start_ensemble(ensemble, versions, actor)


def meeting_csv(ensemble: Ensemble, proteome: str, as_of: datetime | None = None) -> StreamingHttpResponse:
    """The proteins of one proteome that meet a rule, with what each member calls them."""
    applied = applications_of(ensemble, as_of).filter(proteome__slug=proteome).exclude(prediction_set=None).first()
    if not (ensemble.rule and applied and applied.prediction_set):
        raise NotFound(f"the {ensemble} is no rule with calls on the proteome '{proteome}'")
    return csv_response(_meeting(applied.prediction_set, ensemble.rule), f"{proteome}-{ensemble.slug}.csv")


def _meeting(row: PredictionSet, rule: Rule) -> Iterator[Sequence[str]]:
    yield ["id", *rule.members]
    for batch in calls_held(row).batches():
        columns = (batch[name].to_pylist() for name in ("label", "id", *(f"{one} call" for one in rule.members)))
        yield from (cells for label, *cells in zip(*columns, strict=True) if label not in (None, NOT_MET))


def _version(name: str, stated: Sequence[Version], registry: Snapshot) -> Version:
    """The version that a rule means by a name. A predictor's name will do if the lab has calls of only one version."""
    found = [
        one
        for one in registry.versions.values()
        if spelling(name) in map(spelling, (one.ref, one.predictor.slug, one.predictor.name))
    ]
    used = set(PredictionSet.objects.current().filter(version__in=found).values_list("version", flat=True))
    found = [one for one in found if one in stated] or [one for one in found if one.pk in used] or found
    if len(found) > 1:
        raise InputError(f"'{name}' in the rule could be any of {listed([one.ref for one in found])}; write which")
    if not found:
        raise InputError(f"the rule names '{name}', which is no predictor's short name and no version, like tmhmm@2.0")
    return found[0]


def _scheme(rule: Rule, ensemble: Ensemble, actor: User | None) -> Scheme:
    """Rules that predict one class share a scheme, and so can be compared. Any other asks a question of its own."""
    schemes, named = load_registry().schemes, rule.name != MET
    title = f"{rule.name} or not, by rule"[:200] if named else ensemble.name
    if named and (shared := next((pk for pk, one in schemes.items() if one.name == title), None)):
        return Scheme.objects.get(pk=shared)
    if Scheme.objects.filter(slug=ensemble.slug).exists():
        raise InputError(f"there is already a scheme or a rule with the short name '{ensemble.slug}'; choose another")
    made = rule_scheme(rule, ensemble.slug, title, schemes.values() if named else ())
    classes = [{"name": one.name, "synonyms": list(one.synonyms)} for one in made.classes]
    return save_entry(Scheme(slug=made.slug, name=made.name, classes=classes, groups=made.groups), actor=actor)
