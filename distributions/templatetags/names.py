"""`{{ version|titled }}` is a version as a paper names it, such as LocTree 2."""

from django import template

from predictors.services.retired import marked_title

register = template.Library()
register.filter("titled", marked_title)
