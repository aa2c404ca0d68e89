# The layout of a node, which prefilter.h defines and explains.
UNITS_PER_BIT: int
CODES: int
AMINO_ACIDS: int
PADDING: int
OPEN_INSERT: int
OPEN_DELETE: int
EXTEND_INSERT: int
EXTEND_DELETE: int
WORD_EASING: int
HIGHEST_WORD_CUTOFF: int

# An index, a vector path, profiles end to end, and four int32 for each of them: its length, its
# two cutoffs, and whether it has one domain.
_Job = tuple[object, str, bytes, bytes]

def build_index(letters: bytes, lengths: bytes, /) -> object:
    """Index upper-case proteins laid end to end; `lengths` holds a uint32 for each."""

def first_look(job: _Job, /) -> bytes:
    """Three int32 for each pair: its protein, its profile and its seeds' chain."""

def second_look(pairs: bytes, job: _Job, /) -> bytes:
    """Takes pairs like those, each with the lowest chain that is worth aligning. Gives two int32
    for each: its estimate, and whether it is a single domain."""

def composition_bias(digits: bytes, odds: bytes, nodes: int, /) -> float:
    """Bits, for a protein in HMMER's codes; `odds` holds a double for each amino acid."""

def domain_may_reach(digits: bytes, odds: bytes, transitions: bytes, bits: float, /) -> bool:
    """Both tables are doubles, a row of nodes for each residue code or kind of transition."""

def vector_paths() -> list[str]:
    """The paths that this processor can run, best first."""
