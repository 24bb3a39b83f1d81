"""Corrects the shares that protein predictors report for a proteome. It needs no Django and no service.

>>> import protcensus
>>> answer = protcensus.correct({"membrane": 6450, "other": 13550}, matrix="tmhmm2-human")
>>> answer.to_frame().columns.tolist()[:4]
['method', 'estimate', 'class', 'fraction']
"""

from predictors.domain.errors import InputError
from protcensus.benchmarking import Benchmark, benchmark
from protcensus.contrasting import Contrast, contrast
from protcensus.correcting import Comparison, correct
from protcensus.reading import read
from protcensus.sampling import choose_sample

__all__ = [
    "Benchmark",
    "Comparison",
    "Contrast",
    "InputError",
    "benchmark",
    "choose_sample",
    "contrast",
    "correct",
    "read",
]
