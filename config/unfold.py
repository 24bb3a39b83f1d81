"""The admin's look and navigation."""

from django.templatetags.static import static

BLUES = "#f0f9ff #e0f2fe #bae6fd #7dd3fc #38bdf8 #0ea5e9 #0277b5 #0369a1 #075985 #0c4a6e #082f49"
SHADES = ["50", "100", "200", "300", "400", "500", "600", "700", "800", "900", "950"]

UNFOLD = {
    "SITE_TITLE": "protcensus",
    "SITE_HEADER": "protcensus",
    "SITE_URL": None,
    "SITE_ICON": lambda _: static("protcensus/icon.svg"),
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda _: static("protcensus/icon.svg")}],
    "STYLES": [lambda _: static("protcensus/admin.css")],
    "COLORS": {"primary": dict(zip(SHADES, BLUES.split(), strict=True))},
}
