"""Ensembles, and every other feature on a small and a large proteome. Each is timed on first use, with no cache."""

import re
from dataclasses import dataclass
from functools import partial

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.serving import finished, page, register, send, serving, study, upload
from tests.benchmarks.speed.timing import duration, run, timed, under
from tests.predictors.formats.simulated import LOCATIONS
from tests.service import COMMAND

SMALL, LARGE = 20_000, 200_000
METHODS = ("vote", "tree", "stack")


@dataclass
class Feature:
    HEADER = ("Feature", f"{SMALL:,} proteins", f"{LARGE:,} proteins")

    name: str
    seconds: list[float]

    def cells(self):
        return self.name, *map(duration, self.seconds)


def upload_in_admin(api, path, **fields):
    page(api, "/admin/upload/")
    fields["csrfmiddlewaretoken"] = api.cookies["csrftoken"]
    with path.open("rb") as file:
        assert api.post(str(api.base_url.join("/admin/upload/")), data=fields, files={"uploads": file}).is_redirect
    assert finished(api, f"batches/{api.read('batches/')['results'][0]['id']}/")["uploads"][0]["status"] == "done"


def features(folder, service, api, proteins):
    """Each feature's name and work. The work must be done before the next is asked for."""
    slug = f"of-{proteins}-proteins"
    refs = [register(api, f"{slug}-{number}") for number in range(6)]
    files = [inputs.table(folder / f"{ref}.csv", proteins, seed, right=0.6) for seed, ref in enumerate(refs)]
    truth = inputs.table(folder / f"{slug}.csv", proteins)
    yield "`inspect`", partial(run, COMMAND, "inspect", files[0])
    yield "`correct`, 6 files", partial(run, COMMAND, "correct", *files, "--version=deeploc@2.1", "--organism=human")
    yield "`upload`", partial(send, service, api, files[0], "--proteome", slug, "--version", refs[0])
    yield "Admin: upload", partial(upload_in_admin, api, files[1], place="existing", proteome=slug, version=refs[1])
    for path, ref in zip(files[2:5], refs[2:5], strict=True):
        upload(api, path, proteome=slug, version=ref)
    yield "REST: upload beside 5 other sets", partial(upload, api, files[5], proteome=slug, version=refs[5])
    reference = upload(api, truth, proteome=slug, version=register(api, slug, kind="experimental"))["prediction_set"]
    calls = api.read("prediction-sets/", version=refs[0])["results"][0]["id"]
    job = partial(study, api, reference=reference)
    yield "REST: benchmark", partial(job, "benchmarks/", name=slug, predictions=calls, independent=True)
    yield "REST: validation", partial(job, "validations/")
    yield "REST: choice of members", partial(job, "member-choices/")
    for method in METHODS:
        named = {"slug": f"{slug}-{method}", "name": method, "method": method}
        yield f"REST: `{method}` ensemble", partial(job, "ensembles/", **named, members=refs)

    result = api.read(f"prediction-sets/{calls}/result/")["id"]
    rest = f"/api/v1/proteomes/{slug}"
    admin = re.search(r"/admin/distributions/proteome/\d+", page(api, f"/admin/distributions/proteome/?q={slug}").text)[
        0
    ]
    for name, address in {
        "REST: comparison": f"{rest}/comparison/?metric=hellinger",
        "REST: comparison on shared proteins": f"{rest}/comparison/?shared=true",
        "REST: changed calls": f"{rest}/changed-calls/?a={refs[0]}&b={refs[1]}",
        "REST: timeline": f"{rest}/timeline/",
        "REST: calls as CSV": f"/api/v1/prediction-sets/{calls}/calls/",
        "REST: archive for reviewers": f"/api/v1/results/{result}/archive/",
        "Admin: Compare methods": f"{admin}/change/",
        "Admin: One class": f"{admin}/class/?name={LOCATIONS[0]}",
        "Admin: Two versions": f"{admin}/two-versions/?a={refs[2]}&b={refs[3]}",
        "Admin: result": f"/admin/distributions/result/{result}/change/",
    }.items():
        yield name, partial(page, api, address)
    for command in (["verify"], ["backup", folder / f"{slug}.backup"], ["export", folder / f"{slug}.toml"]):
        yield f"`{command[0]}`", partial(run, COMMAND, *command, env=service.environment)


def rows(folder):
    seconds = {}
    with serving(folder) as (service, api):
        for proteins in (SMALL, LARGE):
            for name, work in features(folder, service, api, proteins):
                seconds.setdefault(name, []).append(timed(work))
    slowest = max(seconds[f"REST: `{method}` ensemble"][0] for method in METHODS)
    yield under("Training and applying the slowest ensemble, 6 members, 20,000 proteins", slowest, 5)
    yield from (Feature(*one) for one in seconds.items())
