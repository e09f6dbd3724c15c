"""PDB and mmCIF as input: their protein chains, labelled as `biomask label` does by default."""

import io
from collections.abc import Iterator

from Bio.SeqRecord import SeqRecord

from biomask.prediction.tracks import DEFAULT_THRESHOLD
from biomask.records.observing import chain_records
from biomask.structure.burial import measure
from biomask.structure.files import read_text
from biomask.structure.reading import read_entry
from biomask.structure.surroundings import Surroundings


def read_records(stream: io.BufferedReader, name: str) -> Iterator[SeqRecord]:
    chains = measure(read_entry(read_text(stream), name), Surroundings())
    return iter(chain_records(chains, name, DEFAULT_THRESHOLD))
