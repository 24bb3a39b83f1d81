from rest_framework.routers import SimpleRouter

from distributions.api.reports import attention, results, review, views

router = SimpleRouter()
router.register("attention", attention.AttentionViewSet, basename="attention")
router.register("matrices", review.MatrixReviewViewSet, basename="matrix-review")
router.register("results", results.ResultViewSet)
router.register("proteomes", views.ProteomeReportViewSet, basename="proteome-report")
router.register("predictors", views.PredictorReportViewSet, basename="predictor-report")
router.register("leaderboards", views.LeaderboardViewSet, basename="leaderboard")
router.register("across-proteomes", views.AcrossProteomesViewSet, basename="across-proteomes")

urlpatterns = router.urls
