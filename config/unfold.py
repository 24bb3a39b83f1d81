"""The admin's look and navigation."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy

BLUES = "#f0f9ff #e0f2fe #bae6fd #7dd3fc #38bdf8 #0ea5e9 #0277b5 #0369a1 #075985 #0c4a6e #082f49"
SHADES = ["50", "100", "200", "300", "400", "500", "600", "700", "800", "900", "950"]


def _item(title: str, icon: str, name: str, role: str = "viewer") -> dict[str, Any]:
    return {
        "title": title,
        "icon": icon,
        "link": reverse_lazy(f"admin:{name}"),
        "permission": lambda request: request.user.has_role(role),
    }


def _section(title: str | None, *items: dict[str, Any], collapsible: bool = False) -> dict[str, Any]:
    return {"title": title, "items": list(items), "collapsible": collapsible}


NAVIGATION = [
    _section(
        None,
        _item("Home", "home", "index"),
        _item("Upload", "upload_file", "upload", "contributor"),
        _item("Calculator", "calculate", "calculator"),
    ),
    _section(
        "Results",
        _item("Proteomes", "biotech", "distributions_proteome_changelist"),
        _item("Across proteomes", "grid_on", "across_proteomes"),
        _item("Compare groups", "compare_arrows", "contrast_groups"),
        _item("All results", "bar_chart", "distributions_result_changelist"),
        _item("Sheets to check", "checklist", "distributions_sheet_changelist"),
        _item("Validations", "fact_check", "distributions_validation_changelist"),
    ),
    _section(
        "Methods",
        _item("Predictors", "psychology", "predictors_predictor_changelist"),
        _item("Confusion matrices", "grid_view", "predictors_confusionmatrix_changelist"),
        _item("Leaderboards", "leaderboard", "leaderboards"),
        _item("Benchmarks", "straighten", "distributions_benchmark_changelist"),
        _item("Ensembles", "hub", "distributions_ensemble_changelist"),
    ),
    _section(
        "Records",
        _item("Change log", "history", "predictors_event_changelist"),
        _item("Uploaded files", "draft", "distributions_upload_changelist"),
        _item("Batches", "folder", "distributions_batch_changelist"),
        _item("Prediction sets", "dataset", "distributions_predictionset_changelist"),
        _item("Background work", "pending_actions", "distributions_job_changelist"),
        collapsible=True,
    ),
    _section(
        "Settings",
        _item("Versions", "sell", "predictors_version_changelist"),
        _item("Label rules", "translate", "predictors_labelrule_changelist"),
        _item("Schemes", "category", "predictors_scheme_changelist"),
        _item("Organisms", "account_tree", "predictors_organism_changelist"),
        _item("Pinned matrices", "keep", "distributions_pin_changelist"),
        _item("People", "group", "predictors_user_changelist", "curator"),
        _item("My API tokens", "key", "predictors_apitoken_changelist"),
        collapsible=True,
    ),
]

UNFOLD = {
    "SITE_TITLE": "protcensus",
    "SITE_HEADER": "protcensus",
    "SITE_URL": None,
    "SITE_ICON": lambda _: static("protcensus/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda _: static("protcensus/icon.svg")}],
    "STYLES": [lambda _: static("protcensus/admin.css")],
    "COLORS": {"primary": dict(zip(SHADES, BLUES.split(), strict=True))},
    "SIDEBAR": {"navigation": NAVIGATION},
    "ACCOUNT": {
        "navigation": [
            {"title": "Change password", "link": reverse_lazy("admin:password_change")},
            {"title": "My API tokens", "link": reverse_lazy("admin:predictors_apitoken_changelist")},
            {"title": "Browse the API", "link": reverse_lazy("api-docs")},
        ]
    },
}
