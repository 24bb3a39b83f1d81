import pytest
from django.utils import timezone

from distributions.models import Proteome
from tests.lab import calls_table
from tests.visitor import Visitor


@pytest.fixture
def two_tools(lab):
    """On `cell`, tool@1 calls P0 to P644 membrane and rival@1 P0 to P399, of 2,000. Both have the paper's matrix."""
    lab.add_version("rival@1")
    lab.matrices = [lab.add_matrix(ref)["id"] for ref in ("tool@1", "rival@1")]
    lab.sets = [
        lab.add_set(calls_table(membrane=called, other=2000 - called), proteome="cell", version=ref)
        for ref, called in (("tool@1", 645), ("rival@1", 400))
    ]
    lab.then = timezone.now().isoformat()
    return lab


@pytest.fixture
def visitor(lab):
    return Visitor(lab)


@pytest.fixture
def cell(lab):
    """Where the proteome's pages are."""
    return f"/admin/distributions/proteome/{Proteome.objects.get(slug='cell').pk}"
