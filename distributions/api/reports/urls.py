from django.urls import path
from rest_framework.routers import SimpleRouter

from distributions.charts.rendering import bundle

router = SimpleRouter()

urlpatterns = [*router.urls, path("charts/vega.js", bundle, name="chart-bundle")]
