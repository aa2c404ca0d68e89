import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_parannot.errors import InputError
from q2_parannot.ko.rules import Rule
from q2_parannot.tests.ko.support import BOTH_RULES

from .support import calls, search, stored_hits

THRESHOLDS = {"A": 100.0, "B": 200.0, "C": 110.0, "none": None}


@pytest.fixture
def decide(tmp_path):
    def decide(hits, **rule):
        stored = stored_hits(tmp_path, [("p", *hit) for hit in hits], THRESHOLDS, {"s": ["p"]})
        return [(call["KO"], call["rule"], call["rank"]) for call in calls(stored, **rule)]

    return decide


def test_several_kos_are_ranked_by_score(decide):
    hits = [("A", 100.0, 1e-30), ("B", 199.9, 1e-60), ("C", 150.0, 1e-9), ("none", 900.0, 0.0)]
    assert decide(hits) == [("C", "threshold", 1), ("A", "threshold", 2)]
    assert decide(hits, best_only=True) == [("C", "threshold", 1)]
    assert decide(hits, max_evalue=1e-30) == [("A", "threshold", 1)]
    assert decide(hits, min_score=101) == [("C", "threshold", 1)]


def test_a_scaled_threshold_is_rounded(decide):
    assert 100.0 * 1.1 > 110.0
    assert decide([("A", 110.0, 0.0)], threshold_scale=1.1) == [("A", "threshold", 1)]


def test_rescue_needs_exactly_one_near_miss_and_no_call(decide):
    near = ("B", 150.0, 1e-9)
    assert decide([near]) == []
    assert decide([near], rescue_fraction=0.75) == [("B", "rescued", 1)]
    assert decide([near], rescue_fraction=0.76) == []
    assert decide([("B", 150.0, 1e-4)], rescue_fraction=0.75) == []
    assert decide([near, ("A", 80.0, 1e-9)], rescue_fraction=0.75) == []
    assert decide([near, ("A", 100.0, 1e-9)], rescue_fraction=0.75) == [("A", "threshold", 1)]


def test_fallback_takes_a_ko_without_threshold_only_as_the_top_hit(decide):
    hit = ("none", 150.0, 1e-40)
    assert decide([hit]) == []
    assert decide([hit], no_threshold_fallback=True) == [("none", "no-threshold", 1)]
    assert decide([hit, ("B", 160.0, 1e-45)], no_threshold_fallback=True) == []
    assert decide([hit, ("A", 100.0, 1e-9)], no_threshold_fallback=True) == [("A", "threshold", 1)]


def test_threshold_options_are_refused_under_top_hit():
    with pytest.raises(InputError, match="would do nothing"):
        Rule("top-hit", threshold_scale=0.8)


@given(
    found=st.dictionaries(
        st.tuples(st.sampled_from("pqrs"), st.sampled_from(list(THRESHOLDS))),
        st.tuples(
            st.sampled_from([99.9, 100.0, 110.0, 200.0]), st.sampled_from([0.0, 1e-9, 1e-3, 1.1e-3])
        ),
    ),
    samples=st.dictionaries(st.sampled_from("xyz"), st.lists(st.sampled_from("pqrst")), min_size=1),
    group_size=st.integers(1, 5),
)
def test_both_rules_match_their_plain_statement(tmp_path_factory, found, samples, group_size):
    rows = [(*pair, *numbers) for pair, numbers in found.items()]
    hits = stored_hits(tmp_path_factory.getbasetemp(), rows, THRESHOLDS, samples, group_size)

    def threshold(own):
        return [
            ko
            for _, _, ko in sorted((-s, e, ko) for ko, s, e in own if s >= (THRESHOLDS[ko] or 1e9))
        ]

    def top_hit(own):
        return [
            ko for _, _, ko in sorted((e, -s, ko) for ko, s, e in own if s >= 100 and e <= 1e-3)[:1]
        ]

    for rule, choose in {"threshold": threshold, "top-hit": top_hit}.items():
        assert [(c["sample_id"], c["record"], c["KO"]) for c in calls(hits, rule=rule)] == [
            (sample_id, record, ko)
            for sample_id, headers in samples.items()
            for record, header in enumerate(headers, 1)
            for ko in choose([row[1:] for row in rows if row[0] == header])
        ]


@pytest.mark.parametrize(
    "rule",
    [
        {"threshold_scale": 0.99},
        {"rescue_fraction": 0.9},
        {"rule": "top-hit", "min_score": 99},
        {"no_threshold_fallback": True, "min_score": 50},
    ],
)
def test_a_fast_search_refuses_looser_rules(rule, sample_folder, database, tmp_path):
    with pytest.raises(InputError, match="fast search that only looked down to"):
        calls(search(sample_folder.iterdir(), database, tmp_path, BOTH_RULES), **rule)


@pytest.mark.parametrize("rule", [{"rule": "top-hit"}, {"no_threshold_fallback": True}])
def test_top_hits_need_a_search_that_kept_them(rule, sample_folder, database, tmp_path):
    def searched(keep_top_hits):
        return search(sample_folder.iterdir(), database, tmp_path, Rule().depth(keep_top_hits))

    with pytest.raises(InputError, match="again with keep_top_hits"):
        calls(searched(False), **rule)
    assert calls(searched(True), **rule) == calls(
        search(sample_folder.iterdir(), database, tmp_path), **rule
    )
