import pytest

from q2_parannot.errors import InputError
from q2_parannot.functions.genomes import quantify_genomes

from .support import as_dict, table_of

COPIES = {"gut/a": {"K00001": 2, "K00002": 1}, "gut/b": {"K00001": 1}, "soil/b": {}, "c": {}}


def test_abundances_times_copies_in_total_and_by_genome():
    genomes = table_of({"gut": {"a": 2.5, "gut/b": 4, "c": 9}, "blank": {"unseen": 0}})
    totals, strata = map(as_dict, quantify_genomes(table_of(COPIES), genomes))
    assert totals == {"gut": {"K00001": 9, "K00002": 2.5}, "blank": {}}
    assert strata["gut"] == {"K00001|a": 5, "K00001|gut/b": 4, "K00002|a": 2.5}


def test_genomes_without_any_ko_give_empty_tables():
    tables = quantify_genomes(table_of(COPIES), table_of({"gut": {"c": 9}}))
    assert list(map(as_dict, tables)) == [{"gut": {}}] * 2


@pytest.mark.parametrize(
    ("name", "message"), [("b", "Several samples have a genome named b"), ("d", "such as d")]
)
def test_a_genome_that_cannot_be_told_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        quantify_genomes(table_of(COPIES), table_of({"gut": {"a": 1, name: 1}}))


def test_custom_profiles_are_weighed_as_kos_are():
    totals, _ = quantify_genomes(table_of({"a": {"LuxC": 2}}), table_of({"gut": {"a": 3}}))
    assert as_dict(totals) == {"gut": {"LuxC": 6}}
