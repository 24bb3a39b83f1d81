"""Files that list only hits, read with their FASTA file, beside a loop that only splits the lines of both."""

from functools import partial

from predictors.formats.reading import read_file
from tests.benchmarks.speed.readers import loop
from tests.benchmarks.speed.timing import at_most, medians

ROWS = {
    "SignalP's GFF": "{}\tSignalP-6.0\tsignal_peptide\t1\t20\t0.99\t.\t.\t.\n",
    "InterProScan's TSV": f"{{}}\t{'0f' * 16}\t300\tPhobius\tSIGNAL_PEPTIDE\tText\t1\t20\t-\tT\t03-09-2024\t-\t-\n",
}


def simulated(folder, row, proteins):
    """One protein in five has a hit."""
    ids = [f"SIM{number:08d}" for number in range(proteins)]
    hits, fasta = folder / f"hits-{proteins}", folder / f"fasta-{proteins}"
    hits.write_text("".join(map(row.format, ids[::5])))
    fasta.write_text("".join(f">{id} a protein\n" + ("M" * 60 + "\n") * 6 for id in ids))
    return hits, fasta


def rows(folder):
    for name, row in ROWS.items():
        few, many = (simulated(folder, row, proteins) for proteins in (20_000, 200_000))
        works = [partial(read_file, hits, proteins=fasta) for hits, fasta in (few, many)]
        small, large, plain = medians(*works, lambda many=many: [loop(path, "\t") for path in many], rounds=3)
        yield at_most(f"{name} with a FASTA of 200,000", large, "20,000", small, 12)
        yield at_most("The same", large, "a loop that splits lines", plain, 4)
