import platform
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pyhmmer.easel import DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import HMM, Pipeline

from q2_parannot.files.fasta import read_fasta
from q2_parannot.ko.search import prefilter
from q2_parannot.ko.search.prefilter import _kernel
from q2_parannot.ko.search.prefilter.bounds import composition_bias, domain_may_reach
from q2_parannot.ko.search.prefilter.cutoffs import Cutoffs, cutoffs_by_profile
from q2_parannot.ko.search.prefilter.pairs import PAIR, VECTOR_PATHS, Prefilter, Profile
from q2_parannot.ko.search.prefilter.scores import CODES, background, prepare
from q2_parannot.tests.ko.support import AMINO_ACIDS, family_member
from q2_parannot.tests.support import run, unavailable

KERNEL = Path(prefilter.__file__).parent
NATIVE_PATH = {"aarch64": "neon", "x86_64": "sse4.1"}
OTHER_MACHINE = "x86_64" if platform.machine() == "aarch64" else "aarch64"


def build_driver(folder, compiler, *flags):
    sources = [path for path in KERNEL.glob("*.c") if path.stem != "module"]
    driver = Path(__file__).with_name("prefilter_driver.c")
    run(
        compiler,
        "-std=c11",
        "-ffp-contract=off",
        "-Wall",
        "-Wextra",
        "-Werror",
        *flags,
        f"-I{KERNEL}",
        driver,
        *sources,
        "-lm",
        "-o",
        folder / "driver",
    )
    return folder / "driver"


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    flags = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    driver = build_driver(tmp_path_factory.mktemp("sanitized"), "cc", *flags)
    return ["env", "ASAN_OPTIONS=detect_leaks=0", driver]  # that check takes seconds on Arm


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    compiler, emulator = f"{OTHER_MACHINE}-linux-gnu-gcc", f"qemu-{OTHER_MACHINE}"
    if not (shutil.which(compiler) and shutil.which(emulator)):
        unavailable("needs a cross-compiler and qemu-user: make test-tools")
    driver = build_driver(tmp_path_factory.mktemp("emulated"), compiler, "-O3")
    return [emulator, "-L", f"/usr/{OTHER_MACHINE}-linux-gnu", driver]


def int32(*numbers):
    return np.array(numbers, np.int32).tobytes()


def in_driver(command, proteins, profiles):
    payload = int32(len(proteins), len(profiles), *map(len, proteins)) + b"".join(proteins)
    for scores, cutoffs, one_domain in profiles:
        payload += int32(len(scores), *cutoffs, one_domain) + scores.tobytes()
    lines = subprocess.check_output(command, input=payload).decode().splitlines()
    return {
        path: [tuple(map(int, entry.split(":"))) for entry in found]
        for path, *found in map(str.split, lines)
    }


def both_looks(proteins, profiles):
    """As in the driver, a whole chain must reach half of its seeds' score."""
    block = Prefilter(proteins, dict(enumerate(profiles)))
    pairs = block.first_look()
    return block.second_look(pairs, (np.rint(3 * pairs["estimate"]) // 2 + 0.5) / 3)


def in_python(proteins, profiles):
    pairs = both_looks(proteins, profiles).tolist()
    return [(protein, profile, round(3 * bits), one) for protein, profile, bits, one in pairs]


def profile_for(consensus, rng):
    scores = np.zeros((len(consensus), CODES), np.int8)
    scores[:, -1] = -128
    scores[:, 21:25] = [[rng.randint(0, 127) for _ in range(4)] for _ in consensus]  # gap costs
    scores[:, 25] = [rng.choice([0, 0, 12]) for _ in consensus]  # easing of the word cutoff
    for row, letter in zip(scores, consensus, strict=True):
        row[:20] = [rng.randint(-12, 1) for _ in AMINO_ACIDS]
        row[AMINO_ACIDS.index(letter)] = rng.randint(4, 14)
    return scores


@st.composite
def problems(draw):
    """A random profile, and proteins made of mutated pieces of its consensus and of noise."""
    rng = random.Random(draw(st.integers(0, 10**6)))
    consensus = "".join(
        rng.choices(AMINO_ACIDS, k=draw(st.sampled_from([1, 4, 5, 31, 64, 65, 300])))
    )

    def piece():
        start, end = sorted(rng.randint(0, len(consensus)) for _ in range(2))
        text = rng.choice([consensus, consensus[start:end], "?" * rng.randint(0, 70)])
        return "".join(
            rng.choice(AMINO_ACIDS + "X*") if c == "?" or rng.random() < 0.2 else c for c in text
        )

    proteins = [
        "".join(piece() for _ in range(rng.randint(0, 4))).encode()
        for _ in range(draw(st.integers(0, 40)))
    ]
    profiles = [
        Profile(
            profile_for(consensus[draw(st.integers(0, len(consensus) - 1)) * (n > 0) :], rng),
            Cutoffs(draw(st.integers(9, 30)), draw(st.integers(1, 60))),
            draw(st.booleans()),
        )
        for n in range(draw(st.sampled_from([1, 1, 2, 3, 0])))
    ]
    return proteins, profiles


@given(problem=problems())
def test_native_paths_agree_under_sanitizers(sanitized, problem):
    assert in_driver(sanitized, *problem) == dict.fromkeys(VECTOR_PATHS, in_python(*problem))


@settings(max_examples=40)
@given(problem=problems())
def test_the_other_architecture_agrees(emulated, problem):
    paths = [NATIVE_PATH[OTHER_MACHINE], "portable"]
    assert in_driver(emulated, *problem) == dict.fromkeys(paths, in_python(*problem))


def test_every_path_agrees_on_real_data(emulated, data, real_database):
    proteins = [
        record.sequence for record in read_fasta(data / "kofam/proteins/mjannaschii.faa.gz")
    ]
    profiles = [Profile(s, Cutoffs(24, 48), False) for s in real_database.node_scores()[::26]]
    expected = in_python(proteins, profiles)
    assert list(in_driver(emulated, proteins, profiles).values()) == [expected, expected]
    assert len(expected) > 100


def test_an_x86_without_sse41_falls_back(emulated, tmp_path):
    if OTHER_MACHINE != "x86_64":
        emulated = ["qemu-x86_64", build_driver(tmp_path, "cc", "-O3", "-static")]
    profile = Profile(profile_for(AMINO_ACIDS, random.Random(0)), Cutoffs(20, 40), False)
    problem = ([AMINO_ACIDS.encode()], [profile])
    old_cpu = [emulated[0], "-cpu", "qemu64", *emulated[1:]]
    assert in_driver(old_cpu, *problem) == {"portable": in_python(*problem)}
    assert in_python(*problem)


def test_extreme_lengths_and_repeats(sanitized):
    rng = random.Random(0)
    consensus = AMINO_ACIDS * 2
    proteins = [b"", b"M", consensus.encode() * 2500, b"X" * 99_960 + consensus.encode()]
    problem = (
        proteins,
        [Profile(profile_for(part, rng), Cutoffs(20, 40), False) for part in (consensus, "M")],
    )
    expected = in_python(*problem)
    assert [entry[:2] for entry in expected] == [(2, 0), (3, 0)]
    checking_leaks = sanitized[-1:]
    assert in_driver(checking_leaks, *problem) == dict.fromkeys(VECTOR_PATHS, expected)


@given(problem=problems())
def test_a_pairs_estimate_ignores_its_neighbours(problem):
    proteins, profiles = problem
    alone = [
        (number, place, *found)
        for place, profile in enumerate(profiles)
        for number, protein in enumerate(proteins[:8])
        for _, _, *found in in_python([protein], [profile])
    ]
    assert [entry for entry in in_python(*problem) if entry[0] < 8] == alone


def test_the_second_look_takes_any_pairs_in_any_order(database):
    hmms = list(database.hmms())
    members = [family_member(hmms[n], random.Random(0)).encode() for n in (0, 2)]
    profiles = {n: Profile(database.node_scores()[n], Cutoffs(24, 54), False) for n in (0, 2)}
    block = Prefilter(members, profiles)
    pairs = np.array([(1, 2, 0, 0), (0, 2, 0, 0), (1, 0, 0, 0), (0, 0, 0, 0)], PAIR)
    for lowest_chains, kept in [([50] * 4, [(0, 0), (1, 2)]), ([50, 50, 50, 5000], [(1, 2)])]:
        found = block.second_look(pairs, np.array(lowest_chains))
        assert found[["protein", "profile"]].tolist() == kept
    with pytest.raises(ValueError, match="not there"):
        block.second_look(np.array([(2, 0, 0, 0)], PAIR), np.zeros(1))


def test_a_poorly_conserved_domain_beside_a_well_conserved_one_has_seeds(database):
    rng, model = random.Random(0), next(database.hmms())
    hmm, consensus = HMM(model.alphabet, 400, model.name), rng.choices(range(20), k=400)
    for node, (emissions, code) in enumerate(
        zip(np.asarray(hmm.match_emissions)[1:], consensus, strict=True)
    ):
        own = 0.9 if node < 200 else 4 * background()[code]  # two bits, so no word has ten
        emissions[:] = (1 - own) * background()
        emissions[code] = own
    scores, cutoff = prepare(hmm)
    protein = "".join(AMINO_ACIDS[code] for code in consensus[210:]).encode()
    assert cutoff == 30
    assert len(Prefilter([protein], {0: Profile(scores, Cutoffs(cutoff, 54), False)}).first_look())


def test_a_weak_call_on_a_long_profile_is_not_left_to_seeds():
    profiles = pa.table({"nodes": [100, 100, 1000, 1000], "word_cutoff": [30] * 4})
    assert list(cutoffs_by_profile(profiles, np.array([29.0, 30, 30, 45]), 100)) == [1, 3]


def test_more_words_than_are_listed_at_once(sanitized):
    """At this cutoff every one of the 160,000 words is looked up at every node."""
    flat = profile_for(AMINO_ACIDS[:12], random.Random(0))
    flat[:, :20] = flat[:, :20].clip(1)
    problem = ([b"W" * 9 + AMINO_ACIDS.encode()], [Profile(flat, Cutoffs(4, 40), False)] * 2)
    first, second = expected = in_python(*problem)
    assert first[2] == second[2]
    assert in_driver(sanitized, *problem) == dict.fromkeys(VECTOR_PATHS, expected)


@given(
    length=st.sampled_from([0, 1, 17, 100_000]),
    nodes=st.sampled_from([1, 2, 9]),
    bits=st.integers(0, 3000),
    seed=st.integers(0, 99),
)
def test_the_bounds_under_sanitizers(sanitized, length, nodes, bits, seed):
    rng = np.random.default_rng(seed)
    digits = rng.integers(0, CODES, length, np.uint8).tobytes()
    odds, transitions = rng.lognormal(size=CODES * nodes).tobytes(), rng.random(8 * nodes).tobytes()
    payload = int32(length, nodes, bits) + digits + odds + transitions
    reaches, bias = subprocess.check_output([*sanitized, "bounds"], input=payload).split()
    assert int(reaches) == _kernel.domain_may_reach(digits, odds, transitions, bits)
    assert float(bias) == pytest.approx(_kernel.composition_bias(digits, odds[:160], nodes))


def test_only_a_full_score_estimate_adds_up_repeated_domains(database):
    member = family_member(next(database.hmms()), random.Random(0)).encode()
    profiles = [Profile(database.node_scores()[0], Cutoffs(24, 54), one) for one in (False, True)]
    once, thrice, *by_domain = both_looks([member, member * 3], profiles)["estimate"]
    assert thrice == pytest.approx(3 * once, rel=0.1)
    assert by_domain == pytest.approx([once, once], rel=0.1)


@given(seed=st.integers(0, 10**6), copies=st.integers(1, 2), noise=st.sampled_from([0, 0.2]))
def test_the_estimate_is_near_hmmers_forward_score(database, seed, copies, noise):
    rng = random.Random(seed)
    hmm = rng.choice([hmm for hmm in database.hmms() if hmm.M > 150])
    member = family_member(hmm, rng, noise)
    text = "".join(rng.choices(AMINO_ACIDS, k=50)) + (member[:60] + "GS" + member[63:]) * copies
    protein = TextSequence(name=b"p", sequence=text).digitize(hmm.alphabet)
    [hit] = Pipeline(hmm.alphabet).search_hmm(hmm, DigitalSequenceBlock(hmm.alphabet, [protein]))
    profile = Profile(prepare(hmm)[0], Cutoffs(20, 42), one_domain=False)
    [pair] = both_looks([text.encode()], [profile])
    # The band misses the far-flung paths of a gappy profile. The search allows at least 12%.
    assert 0.92 * hit.pre_score - 5 < pair["estimate"] < 1.01 * hit.pre_score + 5
    assert not (pair["is_single"] and copies > 1)


def test_composition_bias_is_what_hmmer_takes_off(database):
    hmm = next(database.hmms())
    hmm.set_composition()
    profile = hmm.to_profile().to_optimized()
    favourite = AMINO_ACIDS[np.argmax(np.asarray(profile.compositions)[:20] / background())]
    text = family_member(hmm, random.Random(0)) + favourite * 200
    block = DigitalSequenceBlock(
        hmm.alphabet, [TextSequence(name=b"p", sequence=text).digitize(hmm.alphabet)]
    )
    bias = composition_bias(profile, bytes(block[0].sequence))
    assert bias > 10
    [hit] = Pipeline(hmm.alphabet, null2=False).search_hmm(profile, block)
    *_, tau, slope = hmm.evalue_parameters.as_vector()
    passes = [
        len(
            Pipeline(
                hmm.alphabet, F3=np.exp(-slope * (hit.pre_score - bias + step - tau))
            ).search_hmm(profile, block)
        )
        for step in (-0.5, 0.5)
    ]
    assert passes == [1, 0]


@given(seed=st.integers(0, 10**6), copies=st.integers(1, 3), noise=st.sampled_from([0, 0.3]))
def test_the_domain_bound_lies_between_the_best_domain_and_the_full_score(
    database, seed, copies, noise
):
    rng = random.Random(seed)
    hmm, profile = rng.choice(
        list(zip(database.hmms(), database.optimized_profiles(), strict=True))
    )
    pieces = [family_member(hmm, rng, noise)[rng.randint(0, 30) :] for _ in range(copies)]
    text = "XUB*".join(pieces) + "".join(rng.choices(AMINO_ACIDS, k=rng.choice([0, 2000])))
    protein = TextSequence(name=b"p", sequence=text).digitize(hmm.alphabet)
    hits = Pipeline(hmm.alphabet, null2=False).search_hmm(
        profile, DigitalSequenceBlock(hmm.alphabet, [protein])
    )
    assume(hits and hits[0].best_domain.score > 40)
    best, digits = hits[0].best_domain.score, bytes(protein.sequence)
    assert domain_may_reach(profile, digits, best)
    full = hits[0].score
    assert not domain_may_reach(
        profile, digits, 0.6 * full if (copies, noise) == (3, 0) else full + 6
    )
