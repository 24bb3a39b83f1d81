"""The admin's look and navigation."""

UNFOLD = {"SITE_TITLE": "protcensus", "SITE_HEADER": "protcensus"}
