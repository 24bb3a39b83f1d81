from rest_framework.routers import SimpleRouter

from distributions.api import batches, calculator, contrasts, ensembles, jobs, labels, proteomes, sets, studies

router = SimpleRouter()
router.register("proteomes", proteomes.ProteomeViewSet)
router.register("proteomes", labels.ProteomeBestViewSet, basename="proteome-labels")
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

urlpatterns = [*router.urls, *contrasts.urlpatterns]
