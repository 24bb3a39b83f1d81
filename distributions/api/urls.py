from rest_framework.routers import SimpleRouter

from distributions.api import batches, calculator, jobs, proteomes, sets

router = SimpleRouter()
router.register("proteomes", proteomes.ProteomeViewSet)
router.register("pins", proteomes.PinViewSet)
router.register("batches", batches.BatchViewSet)
router.register("uploads", batches.UploadViewSet)
router.register("prediction-sets", sets.PredictionSetViewSet)
router.register("jobs", jobs.JobViewSet)
router.register("correct", calculator.CalculatorViewSet, basename="correct")

urlpatterns = router.urls
