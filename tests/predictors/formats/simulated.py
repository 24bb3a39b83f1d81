"""Simulated files of every format, at any size. The ids, calls and scores are random; only the layouts are real.

expected = write("deeploc2.1", path, 20_000)
expected.labels  # what `inspect` should count
"""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# Bodies of records are drawn once and reused under new ids, so that millions of rows are written in seconds.
DISTINCT_BODIES = 2000
LOCATIONS = [
    *("Cytoplasm", "Nucleus", "Extracellular", "Cell membrane", "Mitochondrion", "Plastid"),
    *("Endoplasmic reticulum", "Lysosome/Vacuole", "Golgi apparatus", "Peroxisome"),
]


@dataclass(frozen=True)
class Simulated:
    format: str
    header: str
    # Draws a record, with @ for its id, and its labels with the main one first.
    record: Callable[[random.Random], tuple[str, list[str]]]
    footer: str = ""
    version: str | None = None
    mode: str | None = None


@dataclass
class Expected:
    proteins: int = 0
    labels: Counter = field(default_factory=Counter)  # by all of a protein's labels
    main: Counter = field(default_factory=Counter)


def protein_id(number):
    return f"SIM{number:08d}"


def write(layout, path, proteins, *, seed=0, first=0, ids=protein_id):
    """Proteins are numbered from `first`, and `ids` makes an id of a number."""
    simulated, rng = LAYOUTS[layout], random.Random(seed)
    bodies = [simulated.record(rng) for _ in range(min(proteins, DISTINCT_BODIES))]
    pieces = [text.split("@") for text, _ in bodies]
    uses = Counter()
    with Path(path).open("w", newline="") as file:
        file.write(simulated.header)
        for start in range(first, first + proteins, 10_000):
            drawn = rng.choices(range(len(bodies)), k=min(10_000, first + proteins - start))
            uses.update(drawn)
            file.write("".join([ids(number).join(pieces[body]) for number, body in enumerate(drawn, start)]))
        file.write(simulated.footer)
    expected = Expected(proteins)
    for body, times in uses.items():
        if labels := bodies[body][1]:
            expected.main[getattr(labels, "main", labels[0])] += times
            expected.labels["|".join(sorted(labels))] += times
    return expected


class DualSite(list):
    """WoLF PSORT's label `cyto_nucl` is counted under a single site."""

    main: str


def _scores(rng, count, digits=6, separator="\t"):
    return separator.join(f"{rng.random():.{digits}f}" for _ in range(count))


def _some(rng, labels):
    return rng.sample(labels, rng.choices((1, 2, 3), (76, 20, 4))[0])


def _table(rng):
    labels = [] if rng.random() < 0.02 else _some(rng, LOCATIONS)
    return f"@,{'|'.join(labels)}\n", labels


def _deeploc1(rng):
    label = rng.choice(LOCATIONS).replace(" ", "_")
    return f"@\t{label}\t{_scores(rng, 11, 4)}\n", [label]


def _deeploc2(membrane):
    def record(rng):
        scores, called = {label: rng.random() for label in LOCATIONS}, _some(rng, LOCATIONS)
        cells = ["@", "|".join(called), rng.choice(["", "Signal peptide", "Nuclear localization signal"])]
        cells += [rng.choice(["Soluble", "Peripheral|Soluble", "Transmembrane"])] * membrane
        cells += map(repr, [*scores.values(), *(rng.random() for _ in range(4 * membrane))])
        return ",".join(cells) + "\n", sorted(called, key=scores.get, reverse=True)

    return record


def _prediction_table(format, banner, spellings, version, mode, headings=None):
    def record(rng):
        written = rng.choice(list(spellings))
        site = "" if spellings[written] == "OTHER" else "CS pos: 22-23. VLA-TP. Pr: 0.9472"
        return f"@\t{written}\t{_scores(rng, len(spellings))}\t{site}\n", [spellings[written]]

    columns = "\t".join(headings or spellings)
    header = f"# {banner}\tTimestamp: 20250101000000\n# ID\tPrediction\t{columns}\tCS Position\n"
    return Simulated(format, header, record, "", version, mode)


def _signalp4_short(rng):
    answer = rng.choice("YN")
    peaks = "".join(f"{rng.random():.3f} {rng.randint(1, 70):3d}  " for _ in range(3))
    text = f"@                {peaks}{_scores(rng, 2, 3, '   ')} {answer}  0.450      SignalP-noTM\n"
    return text, ["SP" if answer == "Y" else "OTHER"]


def _signalp4_summary(rng):
    answer, score = rng.choice(["YES", "NO"]), f"{rng.random():.3f}"
    site = " Cleavage site between pos. 15 and 16: VWA-RS" * (answer == "YES")
    text = ">@ \n# Measure  Position  Value    Cutoff   signal peptide?\n"
    text += "".join(f"  max. {measure}    16       {rng.random():.3f}\n" for measure in "CYS")
    text += f"  mean S     1-15    0.500\n       D     1-15    {score}   0.450   {answer}\n"
    text += f"Name=@\tSP='{answer}'{site} D={score} D-cutoff=0.450 Networks=SignalP-noTM\n"
    return text, ["SP" if answer == "YES" else "OTHER"]


def _signalp4_long(rng):
    summary, labels = _signalp4_summary(rng)
    text = "# Name=@\tLength=3\tNetworks=SignalP-noTM\n# pos  aa    C       S       Y\n"
    text += "".join(f"    {place}   M   {_scores(rng, 3, 3, '   ')}\n" for place in (1, 2, 3))
    return text + summary.partition("\n")[2], labels


def _signalp3(rng):
    answer = rng.choice("YN")
    peaks = "".join(f"{rng.random():.3f} {rng.randint(1, 70):3d} {rng.choice('YN')}  " for _ in range(3))
    text = f"cut_name  {peaks}0.458 N  0.543 {answer}\t@  S  {rng.random():.3f}  37 N  0.701 {rng.choice('YN')}  \n"
    return text, ["SP" if answer == "Y" else "OTHER"]


def _deepsig(rng):
    row = "@\tDeepSig\t{}\t{}\t{}\t{}\t.\t.\tevidence=ECO:0000256\n".format
    length = rng.randint(50, 999)
    if rng.random() < 0.6:
        return row("Chain", 1, length, "."), ["OTHER"]
    return row("Signal peptide", 1, 20, "0.96") + row("Chain", 21, length, "."), ["SP"]


def _deeplocpro(rng):
    label = rng.choice(DEEPLOCPRO_LABELS)
    return f"0,@,{label},{_scores(rng, 6, 4, ',')}\n", [label]


def _targetp1(rng):
    letter, label = rng.choice([("C", "cTP"), ("M", "mTP"), ("S", "SP"), ("_", "OTHER")])
    return f"@          {rng.randint(50, 999):4d}   {_scores(rng, 4, 3, '  ')}   {letter}    {rng.randint(1, 5)}\n", [
        label
    ]


def _segments(rng, signals=True, barrels=False):
    """A protein's (kind, start, end) segments, where a kind is S, H, B, i or o, and its label."""
    signal = signals and rng.random() < 0.2
    crossing = rng.choices("-HB", (70, 27, 3 * barrels))[0]
    kinds = ["S"] * signal + ["o"]
    for turn in range(0 if crossing == "-" else rng.randint(1, 7)):
        kinds += [crossing, "io"[turn % 2]]
    segments, end = [], 0
    for kind in kinds:
        start, end = end + 1, end + (rng.randint(10, 800 // len(kinds) + 10) if kind in "io" else 20)
        segments.append((kind, start, end))
    parts = ["SP"] * signal + {"-": [], "H": ["TM"], "B": ["BETA"]}[crossing]
    return segments, "+".join(parts) or "none"


def _count(segments, kinds):
    return sum(kind in kinds for kind, _, _ in segments)


def _topology(segments):
    return "".join({"S": "n4-15c20/21", "H": f"{start}-{end}"}.get(kind, kind) for kind, start, end in segments)


def _residues(rng, segments, letters):
    labels = "".join(letters.get(kind, kind) * (end - start + 1) for kind, start, end in segments)
    return "".join(rng.choices("ACDEFGHIKLMNPQRSTVWY", k=len(labels))), labels


def _tmhmm_short(rng):
    segments, label = _segments(rng, signals=False)
    figures = f"len={segments[-1][2]}\tExpAA={rng.random() * 99:.2f}\tFirst60={rng.random():.2f}"
    return f"@\t{figures}\tPredHel={_count(segments, 'H')}\tTopology={_topology(segments)}\n", [label]


def _tmhmm_galaxy(rng):
    text, labels = _tmhmm_short(rng)
    return re.sub(r"\w+=", "", text), labels


def _tmhmm_long(rng):
    segments, label = _segments(rng, signals=False)
    text = f"# @ Length: {segments[-1][2]}\n# @ Number of predicted TMHs:  {_count(segments, 'H')}\n"
    for figure in ("Exp number of AAs in TMHs:", "Exp number, first 60 AAs: ", "Total prob of N-in:       "):
        text += f"# @ {figure} {rng.random():.5f}\n"
    names = {"H": "TMhelix", "i": "inside", "o": "outside"}
    return text + "".join(f"@\tTMHMM2.0\t{names[kind]}\t{start:6d}{end:6d}\n" for kind, start, end in segments), [label]


def _deeptmhmm_3line(rng):
    segments, label = _segments(rng, barrels=True)
    sequence, labels = _residues(rng, segments, {"H": "M", "i": "I", "o": "O"})
    return f">@ | {'BETA' if 'BETA' in label else label.replace('none', 'GLOB')}\n{sequence}\n{labels}\n", [label]


def _deeptmhmm_gff3(rng):
    segments, label = _segments(rng, barrels=True)
    names = {"S": "signal", "H": "TMhelix", "B": "Beta sheet", "i": "inside", "o": "outside"}
    text = f"# @ Length: {segments[-1][2]}\n# @ Number of predicted TMRs: {_count(segments, 'HB')}\n"
    text += "".join(f"@\t{names[kind]}\t{start}\t{end}\t\t\t\t\n" for kind, start, end in segments)
    return text + "//\n", [label]


def _phobius_short(rng):
    segments, label = _segments(rng)
    return f"@{_count(segments, 'H'):22d}  {'Y' if 'SP' in label else '0'} {_topology(segments)}\n", [label]


def _phobius_long(rng):
    segments, label = _segments(rng)
    names = {"S": "SIGNAL", "H": "TRANSMEM", "i": "DOMAIN", "o": "DOMAIN"}
    sides = {"i": "CYTOPLASMIC.", "o": "NON CYTOPLASMIC."}
    rows = (f"FT   {names[kind]:8}{start:7d}{end:7d}       {sides.get(kind, '')}\n" for kind, start, end in segments)
    return f"ID   @\n{''.join(rows)}//\n", [label]


def _tmbed(rng):
    segments, label = _segments(rng, barrels=True)
    sequence, labels = _residues(rng, segments, {"i": ".", "o": ".", "H": rng.choice("Hh"), "B": rng.choice("Bb")})
    return f">@\n{sequence}\n{labels}\n", [label]


def _tmbed_table(rng):
    segments, label = _segments(rng, barrels=True)
    short = [(kind, 1, 2) for kind, _, _ in segments]
    rows = (
        f"{residue}\t{kind}\t{_scores(rng, 5, 2)}\n" for residue, kind in zip(*_residues(rng, short, {}), strict=True)
    )
    return f">@\nAA\tPRD\tP(B)\tP(H)\tP(S)\tP(i)\tP(o)\n{''.join(rows)}", [label]


def _wolfpsort(style):
    def record(rng):
        sites = rng.sample(["chlo", "cyto", "cysk", "E.R.", "extr", "golg", "mito", "nucl", "plas"], rng.randint(2, 5))
        labels = sites[:1]
        if rng.random() < 0.1:
            labels = DualSite([f"{sites[1]}_{sites[0]}"])
            labels.main = sites[0]
            sites = labels + sites
        ranking = list(zip(sites, sorted((rng.randint(2, 50) / 2 for _ in sites), reverse=True), strict=True))
        if style == "galaxy":
            return "".join(f"@\t{site}\t{score:g}\t{rank}\n" for rank, (site, score) in enumerate(ranking, 1)), labels
        lead, colon = ("details ", ":") if style == "web" else ("", "")
        return f"@ {lead}{', '.join(f'{site}{colon} {score:g}' for site, score in ranking)}\n", labels

    return record


PSORTB_CLASSES = ["Cytoplasmic", "CytoplasmicMembrane", "Periplasmic", "OuterMembrane", "Extracellular"]
PSORTB_MODULES = ["CMSVM-", "CytoSVM-", "ECSVM-", "ModHMM-", "Motif-", "OMSVM-", "PPSVM-", "Profile-", "Signal-"]
PSORTB_LONG_HEADINGS = [
    "SeqID",
    *(f"{module}_{part}" for module in PSORTB_MODULES for part in ("Localization", "Details")),
    *(f"{label}_Score" for label in PSORTB_CLASSES),
    *("Final_Localization", "Final_Localization_Details", "Final_Score", "Secondary_Localization", "PSortb_Version"),
]


def _psortb(style):
    def record(rng):
        label, score = rng.choice([*PSORTB_CLASSES, "Unknown"]), f"{rng.random() * 10:.2f}"
        guesses = {module: rng.choice([*PSORTB_CLASSES, "Unknown"]) for module in PSORTB_MODULES}
        if style == "terse":
            text = f"@ \t{label}\t{score}\n"
        elif style == "long":
            modules = "".join(f"{guess}\tNo details\t" for guess in guesses.values())
            text = f"@ \t{modules}{_scores(rng, 5, 2)}\t{label}\t\t{score}\t\tPSORTb version 3.0\t\n"
        else:
            text = "SeqID: @ \n  Analysis Report:\n"
            text += "".join(f"    {module:18}{guess:30}[No details]\n" for module, guess in guesses.items())
            text += "  Localization Scores:\n" + "".join(f"    {one:23}{rng.random():.2f}\n" for one in PSORTB_CLASSES)
            text += (
                f"  Final Prediction:\n    {label if label == 'Unknown' else f'{label:23}{score}'}\n\n{'-' * 79}\n\n"
            )
        return text, [label]

    return record


def _loctree(version):
    def record(rng):
        label = rng.choice(["cytoplasm", "secreted", "nucleus", "nucleus membrane", "endoplasmic reticulum membrane"])
        score = rng.randint(0, 100)
        return f"@\t{label}\t{score}\n" if version == 2 else f"@\t{score}\t{label}\t{label} GO:0000000(IEA);\n", [label]

    return record


def _multiloc(labels):
    def record(rng):
        ranking = zip(
            rng.sample(labels, len(labels)), sorted((rng.random() for _ in labels), reverse=True), strict=True
        )
        cells = [f"{label}: {round(score, 2)}" for label, score in ranking]
        return "\t".join(["@", *cells]) + "\n", [cells[0].split(":")[0]]

    return record


def _cello(rng):
    labels = ["Extracellular", "PlasmaMembrane", "Cytoplasmic", "ER", "Golgi", "Mitochondrial", "Vacuole", "Nuclear"]
    scores, called = dict(zip(labels, rng.sample(range(5000), 8), strict=True)), _some(rng, labels)
    text = "SeqID: @\n\tCELLO prediction:\n\t\t\t(predictor \tlocation  \treliable-index)\n"
    text += "".join(f"\t\t\t{part}\t{rng.choice(labels)}\t0.500\n" for part in ("Composition", "Di-peptide"))
    text += "\n\tCombined SVM classifier:\n"
    text += "".join(f"\t\t\t\t\t{one}\t{scores[one] / 1000:.3f}{' *' * (one in called)}\n" for one in labels)
    return f"{text}\n\n{'*' * 81}\n", sorted(called, key=scores.get, reverse=True)


def _mulocdeep(labels):
    def record(rng):
        scores, called = {label: rng.random() for label in labels}, _some(rng, labels)
        cells = [f"{label}:{score}" for label, score in scores.items()]
        return "\t".join([">@:", *cells, f"prediction:{'|'.join(called)}|\n"]), sorted(called, key=scores.get)[::-1]

    return record


def _uniprot(rng):
    """As in a download of a whole species, half the entries have no location and few have experimental evidence."""
    places = ["Cytoplasm, cytosol", "Nucleus", "Secreted", "Cell membrane", "Mitochondrion matrix"]
    codes = {place: rng.choices(["0000269", "0000256"], (8, 92))[0] for place in _some(rng, places) * rng.randint(0, 1)}
    sentences = [f"{place} {{ECO:{code}|PubMed:{rng.randrange(10**8)}}}." for place, code in codes.items()]
    cell = f"SUBCELLULAR LOCATION: {' '.join(sentences)} Note=Seen in the Golgi." if codes else ""
    labels = [place.split(",")[0] for place, code in codes.items() if code == "0000269"]
    return f"@\t@_HUMAN\tG@ ORF@\t{rng.randint(50, 999)}\t{cell}\n", labels


def _hpa(rng):
    rating = rng.choice(["Enhanced", "Supported", "Approved", "Uncertain"])
    labels = _some(rng, ["Cytosol", "Nucleoplasm", "Mitochondria", "Vesicles", "Plasma membrane"])
    text = f"@\tG@\t{rating}\t{';'.join(labels)}\tCentrosome\t\t{';'.join(f'{one} (GO:0000000)' for one in labels)}\n"
    return text, labels if rating in ("Enhanced", "Supported") else []


DEEPLOC1_HEADER = "\t".join(["ID", "Location", "Membrane", *LOCATIONS]).replace(" ", "_") + "\n"
DEEPLOC20_HEADER = f"Protein_ID,Localizations,Signals,{','.join(LOCATIONS)}\n"
DEEPLOC21_HEADER = (
    f"Protein_ID,Localizations,Signals,Membrane types,{','.join(LOCATIONS)},"
    "Peripheral,Transmembrane,Lipid anchor,Soluble\n"
)
SIGNALP4_HEADER = "# SignalP-4.1 euk predictions\n"
SIGNALP4_COLUMNS = "# name        Cmax  pos  Ymax  pos  Smax  pos  Smean   D     ?  Dmaxcut    Networks-used\n"
SIGNALP5_LABELS = {"SP(Sec/SPI)": "SP", "TAT(Tat/SPI)": "TAT", "LIPO(Sec/SPII)": "LIPO", "OTHER": "OTHER"}
SIGNALP6_HEADINGS = ["OTHER", "SP(Sec/SPI)", "LIPO(Sec/SPII)", "TAT(Tat/SPI)", "TATLIPO(Tat/SPII)", "PILIN(Sec/SPIII)"]
SIGNALP6_LABELS = {heading.split("(")[0]: heading.split("(")[0] for heading in SIGNALP6_HEADINGS}
TARGETP1_HEADER = (
    "\n### targetp v1.1 prediction results ##################################\nNumber of query sequences:  1\n"
    "Cleavage site predictions not included.\nUsing PLANT networks.\n\n"
    f"Name                  Len     cTP    mTP     SP  other  Loc  RC\n{'-' * 70}\n"
)
TARGETP1_FOOTER = f"{'-' * 70}\ncutoff                      0.000  0.000  0.000  0.000\n"
TARGETP2_LABELS = {"noTP": "OTHER", "SP": "SP", "mTP": "mTP", "cTP": "cTP", "luTP": "luTP"}
LOCTREE2_HEADER = "#Localization Prediction using LocTree2\n#Domain: euka\n#Protein Id\tLocalization\tScore\n"
LOCTREE3_HEADER = (
    "# Localization Prediction using LocTree3\n# Domain: euka\n# Protein Id\tScore\tLocalization\tGene Ontology Terms\n"
)
LOWRES = ["cytoplasmic", "nuclear", "mitochondrial", "secretory pathway"]
HIGHRES = [*LOWRES[:3], "extracellular", "plasma membrane", "peroxisomal", "Golgi apparatus", "ER", "lysosomal"]
MULTILOC_HEADER = "MultiLoc2 Prediction Result\n\npredictor = MultiLoc2-{}Res\norigin = animal\n\n"
SHERLOC_HEADER = "SherLoc2 Prediction Result\n\norigin = animal\n\n"
CELLO_HEADER = "<head><title>CELLO version2.5!</title></head><h2>CELLO RESULTS</h2><pre><code>"
MULOCDEEP_LABELS = [
    *("Nucleus", "Cytoplasm", "Secreted", "Mitochondrion", "Membrane"),
    *("Endoplasmic", "Plastid", "Golgi_apparatus", "Lysosome", "Peroxisome"),
]
MULOCDEEP_FINE = ["Nucleus, nucleolus", "Nucleus membrane", "Cell membrane", "Membrane raft", "Secreted, exosome"]
HPA_HEADER = "Gene\tGene name\tReliability\tMain location\tAdditional location\tExtracellular location\tGO id\n"

DEEPLOCPRO_LABELS = [
    *("Cell wall & surface", "Extracellular", "Cytoplasmic", "Cytoplasmic Membrane", "Outer Membrane", "Periplasmic")
]
SIGNALP3_HEADER = "# SignalP-NN euk predictions\n# name  Cmax  pos ?  Ymax  pos ?  Smax  pos ?  Smean ?  D     ?\n"
TMHMM_GALAXY_HEADER = "#ID\tlen\tExpAA\tFirst60\tPredHel\tTopology\n"

LAYOUTS = {
    "table": Simulated("table", "id,location\n", _table),
    "deeploc1": Simulated("deeploc", DEEPLOC1_HEADER, _deeploc1, version="1.0"),
    "deeploc2.0": Simulated("deeploc", DEEPLOC20_HEADER, _deeploc2(membrane=False), version="2.0"),
    "deeploc2.1": Simulated("deeploc", DEEPLOC21_HEADER, _deeploc2(membrane=True), version="2.1"),
    "signalp4-short": Simulated("signalp", SIGNALP4_HEADER + SIGNALP4_COLUMNS, _signalp4_short, "", "4.1", "eukarya"),
    "signalp4-summary": Simulated("signalp", SIGNALP4_HEADER, _signalp4_summary, "", "4.1", "eukarya"),
    "signalp4-long": Simulated("signalp", SIGNALP4_HEADER, _signalp4_long, "", "4.1", "eukarya"),
    "signalp3": Simulated("signalp", SIGNALP3_HEADER, _signalp3, "", "3.0", "eukarya"),
    "deepsig": Simulated("deepsig", "", _deepsig),
    "deeplocpro": Simulated("deeplocpro", f",ACC,Localization,{','.join(DEEPLOCPRO_LABELS)}\n", _deeplocpro),
    "signalp5": _prediction_table("signalp", "SignalP-5.0\tOrganism: gram-", SIGNALP5_LABELS, "5.0", "gram-negative"),
    "signalp6": _prediction_table(
        "signalp", "SignalP-6.0\tOrganism: Other", SIGNALP6_LABELS, "6.0", "other", SIGNALP6_HEADINGS
    ),
    "targetp1": Simulated("targetp", TARGETP1_HEADER, _targetp1, TARGETP1_FOOTER, "1.1", "plant"),
    "targetp2": _prediction_table("targetp", "TargetP-2.0\tOrganism: Plant", TARGETP2_LABELS, "2.0", "plant"),
    "tmhmm-short": Simulated("tmhmm", "", _tmhmm_short, version="2.0"),
    "tmhmm-galaxy": Simulated("tmhmm", TMHMM_GALAXY_HEADER, _tmhmm_galaxy, version="2.0"),
    "tmhmm-long": Simulated("tmhmm", "", _tmhmm_long, version="2.0"),
    "deeptmhmm-3line": Simulated("deeptmhmm", "", _deeptmhmm_3line),
    "deeptmhmm-gff3": Simulated("deeptmhmm", "##gff-version 3\n", _deeptmhmm_gff3),
    "phobius-short": Simulated("phobius", "SEQENCE ID                     TM SP PREDICTION\n", _phobius_short),
    "phobius-long": Simulated("phobius", "", _phobius_long),
    "tmbed-3line": Simulated("tmbed", "", _tmbed),
    "tmbed-table": Simulated("tmbed", "", _tmbed_table),
    "wolfpsort": Simulated("wolfpsort", "# k used for kNN is: 27\n", _wolfpsort("standalone")),
    "wolfpsort-web": Simulated("wolfpsort", "", _wolfpsort("web")),
    "wolfpsort-galaxy": Simulated("wolfpsort", "#ID\tCompartment\tScore\tRank\n", _wolfpsort("galaxy")),
    "psortb-terse": Simulated("psortb", "SeqID\tLocalization\tScore\n", _psortb("terse")),
    "psortb-long": Simulated(
        "psortb", "\t".join(PSORTB_LONG_HEADINGS) + "\n", _psortb("long"), "", "3.0", "gram-negative"
    ),
    "psortb-normal": Simulated("psortb", "", _psortb("normal"), "", "3.0", "gram-negative"),
    "loctree2": Simulated("loctree", LOCTREE2_HEADER, _loctree(2), "", "2", "eukarya"),
    "loctree3": Simulated("loctree", LOCTREE3_HEADER, _loctree(3), "", "3", "eukarya"),
    "multiloc2": Simulated("multiloc", MULTILOC_HEADER.format("High"), _multiloc(HIGHRES), "", "2", "animal"),
    "multiloc2-lowres": Simulated(
        "multiloc", MULTILOC_HEADER.format("Low"), _multiloc(LOWRES), "", "2", "lowres-animal"
    ),
    "sherloc2": Simulated("sherloc", SHERLOC_HEADER, _multiloc(HIGHRES), "", "2", "animal"),
    "cello": Simulated("cello", CELLO_HEADER, _cello, "</code></pre>\n</body>\n</html>\n", "2.5", "eukarya"),
    "mulocdeep": Simulated("mulocdeep", "", _mulocdeep(MULOCDEEP_LABELS)),
    "mulocdeep-suborganellar": Simulated("mulocdeep", "", _mulocdeep(MULOCDEEP_FINE), mode="suborganellar"),
    "uniprot": Simulated("uniprot", "Entry\tEntry Name\tGene Names\tLength\tSubcellular location [CC]\n", _uniprot),
    "hpa": Simulated("hpa", HPA_HEADER, _hpa),
}
