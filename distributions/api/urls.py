from rest_framework.routers import SimpleRouter

from distributions.api import batches, calculator, contrasts, ensembles, jobs, labels, proteomes, sets, studies
from distributions.api.reports import attention, results, views

router = SimpleRouter()
router.register("proteomes", proteomes.ProteomeViewSet)
router.register("best-estimates", labels.BestEstimateViewSet)
router.register("sheets", labels.SheetViewSet)
router.register("known-references", labels.KnownReferenceViewSet)
router.register("pins", proteomes.PinViewSet)
router.register("batches", batches.BatchViewSet)
router.register("uploads", batches.UploadViewSet)
router.register("prediction-sets", sets.PredictionSetViewSet)
router.register("benchmarks", studies.BenchmarkViewSet)
router.register("validations", studies.ValidationViewSet)
router.register("ensembles", ensembles.EnsembleViewSet)
router.register("member-choices", ensembles.MemberChoiceViewSet)
router.register("jobs", jobs.JobViewSet)
router.register("correct", calculator.CalculatorViewSet, basename="correct")
router.register("attention", attention.AttentionViewSet, basename="attention")
router.register("matrices", views.MatrixReviewViewSet, basename="matrix-review")
router.register("results", results.ResultViewSet)
router.register("proteomes", views.ProteomeReportViewSet, basename="proteome-report")
router.register("predictors", views.PredictorReportViewSet, basename="predictor-report")
router.register("leaderboards", views.LeaderboardViewSet, basename="leaderboard")
router.register("across-proteomes", views.AcrossProteomesViewSet, basename="across-proteomes")

urlpatterns = [*router.urls, *contrasts.urlpatterns]
