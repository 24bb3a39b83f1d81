from distributions.models.ensembles import Application, Ensemble, Member
from distributions.models.files import StoredFile
from distributions.models.jobs import Job, Status, Worker
from distributions.models.labels import BestEstimate, KnownReference, Sheet, SheetLabel
from distributions.models.proteomes import Pin, Proteome
from distributions.models.results import Comparison, Draws, Overlap, Result, Series
from distributions.models.sets import PredictionSet
from distributions.models.studies import Benchmark, MemberChoice, Validation
from distributions.models.uploads import Batch, Part, Upload
