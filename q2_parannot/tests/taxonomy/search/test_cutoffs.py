import random
from dataclasses import asdict

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from q2_parannot.blast.databases.build import make_database
from q2_parannot.errors import InputError
from q2_parannot.files.fasta import SequenceFile
from q2_parannot.taxonomy.search.cutoffs import Cutoffs, Query
from q2_parannot.tests.blast.support import rows, search
from q2_parannot.tests.support import new_folder, write_fasta

cutoffs = st.builds(
    Cutoffs, st.sampled_from([90, 97, 98.7, 99, 99.5, 100]), st.sampled_from([30, 80, 99, 100])
)


@settings(max_examples=1500)
@given(
    cutoffs=cutoffs,
    length=st.integers(20, 600),
    ambiguous=st.integers(0, 2),
    rng=st.randoms(use_true_random=True),
)
def test_no_admitted_alignment_beats_the_bounds(cutoffs, length, ambiguous, rng):
    """Alignments at the edge of the cutoffs, with their flaws spread as evenly as can be."""
    span = min(
        length,
        int(length * cutoffs.min_coverage / 100) + rng.choice([-1, 0, 1, rng.randrange(length)]),
    )
    differences = max(0, int(span * (100 - cutoffs.min_identity) / 100) + rng.choice([-1, 0, 0, 1]))
    columns = span + rng.randint(
        0, differences
    )  # the rest of the differences are not gaps in the query
    assume(
        cutoffs.admit(
            round(100 * (columns - differences) / columns, 3), int(100 * span / length + 0.5), 0
        )
    )
    flaws = differences + ambiguous
    alignment = ["="] * columns
    for flaw in range(1, flaws + 1):
        alignment[flaw * (columns + 1) // (flaws + 1) - 1] = " "
    query = Query(length, ambiguous)
    assert max(map(len, "".join(alignment).split())) >= cutoffs.longest_sure_word(query)
    assert 2 * (columns - flaws) - 7 * flaws >= cutoffs.lowest_score(query)


@pytest.mark.parametrize(
    ("query", "word"), [(Query(110), 50), (Query(50), 40), (Query(400), 79), (Query(110, 1), 33)]
)
def test_word_sizes_at_the_defaults(query, word):
    assert Cutoffs().longest_sure_word(query) == word


@pytest.mark.parametrize(
    ("cutoffs", "length"),
    [(Cutoffs(), 100), (Cutoffs(), 253), (Cutoffs(97, 90), 150), (Cutoffs(100, 100), 60)],
)
def test_the_quick_search_finds_what_the_plain_one_admits(cutoffs, length, tmp_path):
    rng = random.Random(length)
    query = "".join(rng.choices("ACGT", k=length))

    def subject():
        piece = list(query[rng.choice([0, rng.randrange(length // 4)]) :])
        flaws = rng.randint(0, 5)
        for flaw in range(flaws, 0, -1):  # evenly spread, to leave the shortest words
            place = flaw * len(piece) // (flaws + 1)
            piece[place] = rng.choice(
                ["", "N", "ACGT".replace(piece[place], "")[0], piece[place] + "A"]
            )
        return "".join(piece)

    references = SequenceFile(
        write_fasta(tmp_path / "r.fa", [(f"r{n}", subject()) for n in range(400)]), True
    )
    database = make_database(references, new_folder(tmp_path))
    queries = SequenceFile(write_fasta(tmp_path / "q.fa", [("q", query)]), True)
    options = cutoffs.search_options([Query(length)], database.identity.letters, 1000)
    assert options.word_size > 20 and options.evalue < 1e-20
    quick, plain = (
        search(queries, database, tmp_path, **options)
        for options in (asdict(options), {"task": "blastn", "mask_low_complexity": False})
    )
    admitted = [
        [
            row
            for row in rows(hits, ["saccver", "pident", "qcovhsp", "evalue"])
            if cutoffs.admit(*row[1:])
        ]
        for hits in (quick, plain)
    ]
    assert admitted[0] == admitted[1] and 10 < len(admitted[0]) < 390

    for covered in (cutoffs, Cutoffs(100, 100, 1e-30)):
        covered.check_covered_by(quick)
    for looser, message in [(Cutoffs(96, 100), "identity"), (Cutoffs(100, 70), "coverage")]:
        looser.check_covered_by(plain)
        with pytest.raises(InputError, match=f"stricter in {message}"):
            looser.check_covered_by(quick)
    for options, message in [
        ({"task": "blastn", "evalue": 1e-170}, "E-value"),
        ({"word_size": 200}, "word size"),
    ]:
        with pytest.raises(InputError, match=f"stricter in {message}"):
            cutoffs.check_covered_by(search(queries, database, tmp_path, **options))


@pytest.mark.parametrize("given", [{"min_identity": 0.97}, {"min_coverage": 0.97}])
def test_a_fraction_given_for_a_percentage_is_refused(given):
    with pytest.raises(InputError, match=r"is a percentage: for 0\.97 as a fraction, give 97\."):
        Cutoffs(**given)
