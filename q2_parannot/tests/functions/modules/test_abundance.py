import pytest

from q2_parannot.errors import InputError
from q2_parannot.functions.modules.abundance import quantify_modules
from q2_parannot.functions.modules.scores import score_modules
from q2_parannot.tests.functions.support import as_dict, modules_of, scored, table_of
from q2_parannot.tests.support import new_folder

KOS = {"K00001": 8, "K00002": 3, "K00003": 6, "K00004": 20}


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("K00001 K00002", 3),
        ("(K00002,K00003) K00004", 9),
        ("K00001+K00004-K00009", 8),
        ("K00001+K00002,K00001+K00003", 8),  # one pool of the shared part
        ("K00001+K00002,K00001+K00003,K00009", 8),
        ("M00002 K00001", 6),
        ("K00001 K00009", None),
    ],
)
def test_a_module_is_as_abundant_as_its_steps_allow(definition, expected, tmp_path):
    definitions = modules_of(tmp_path, M00001=definition, M00002="K00003")
    found = as_dict(quantify_modules(table_of({"gut": KOS, "blank": {}}), definitions))
    assert (found["gut"].get("M00001"), found["blank"]) == (expected, {})


def test_a_stray_read_need_not_make_a_ko_present(tmp_path):
    definitions, table = modules_of(tmp_path, M00001="K00001 K00002"), table_of({"gut": KOS})

    def completeness(least):
        scores = score_modules(table, definitions, None, new_folder(tmp_path), least)
        return scores.matrix("completeness").item()

    assert list(map(completeness, [0, 3, 4, 9])) == [1, 1, 0.5, 0]
    with pytest.raises(InputError, match="No KO reaches a min_count of 21"):
        completeness(21)


def test_the_kos_found_are_listed_on_every_route(tmp_path):
    definitions = modules_of(tmp_path, M00001="(K00001,K00002) K00009")
    row = scored(definitions, {"gut": KOS}, tmp_path).iloc[0]
    assert (row["found_kos"], row["missing_kos"]) == ("K00001,K00002", "K00009")
