"""`{{ version|titled }}` is a version as a paper names it, such as LocTree 2."""

from django import template

from distributions.services.reports.record import title_of

register = template.Library()
register.filter("titled", title_of)
