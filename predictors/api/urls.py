from rest_framework.routers import SimpleRouter

from predictors.api import entries, events, matrices

router = SimpleRouter()
router.register("organisms", entries.OrganismViewSet)
router.register("schemes", entries.SchemeViewSet)
router.register("predictors", entries.PredictorViewSet)
router.register("versions", entries.VersionViewSet)
router.register("label-rules", entries.LabelRuleViewSet)
router.register("matrices", matrices.MatrixViewSet)
router.register("events", events.EventViewSet)

urlpatterns = router.urls
