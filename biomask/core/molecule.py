"""The two kinds of sequence."""

from enum import StrEnum

from biomask.core.errors import ParameterError


class Molecule(StrEnum):
    NUCLEOTIDE = "nucleotide"
    PROTEIN = "protein"


MOLECULE_NAMES = {
    "dna": Molecule.NUCLEOTIDE,
    "rna": Molecule.NUCLEOTIDE,
    "nucleotide": Molecule.NUCLEOTIDE,
    "protein": Molecule.PROTEIN,
}


def named_molecule(name: str | None) -> Molecule | None:
    """The molecule that a user asked for; `None` and "auto" leave it open."""
    if name is None or name == "auto":
        return None
    if name.lower() not in MOLECULE_NAMES:
        raise ParameterError(f"molecule must be one of {', '.join(MOLECULE_NAMES)}, not {name!r}")
    return MOLECULE_NAMES[name.lower()]


def declared_molecule(sequence: object) -> Molecule | None:
    """What a record's `molecule_type` says."""
    molecule_type = getattr(sequence, "annotations", {}).get("molecule_type")
    if not molecule_type:
        return None
    molecule_type = molecule_type.upper()
    if "PROTEIN" in molecule_type or molecule_type in ("PRT", "AA"):
        return Molecule.PROTEIN
    return Molecule.NUCLEOTIDE if "DNA" in molecule_type or "RNA" in molecule_type else None
