import pytest
from hypothesis import given
from hypothesis import strategies as st

from q2_parannot.errors import InputError
from q2_parannot.taxonomy.labels.label import Label
from q2_parannot.taxonomy.labels.names import GENUS, SPECIES, is_resolved, parse_species
from q2_parannot.taxonomy.labels.style import detect_style
from q2_parannot.taxonomy.labels.table import TaxonomyTable
from q2_parannot.tests.taxonomy.support import unpacked


@pytest.mark.parametrize(
    "name",
    [
        "",
        "Unassigned",
        "NA",
        "uncultured_bacterium",
        "uncultured Bacillus sp.",
        "gut_metagenome",
        "metagenome",
        "Bacillus sp.",
        "Bacillus_sp",
        "sp.",
        "Bacillus sp. X1",
        "Bacillus_sp.X1",
        "Lachnospiraceae_bacterium",
        "bacterium",
        "bacterium_Ellin7504",
        "unidentified",
        "Bacillus cf. cereus",
        "marine actinobacterium",
        "Ambiguous_taxa",
        "Bacillus",
        "Bacillus_g",
        "Culex nr. pipiens",
        "Aedes gr. communis BOLD:AAA1234",
        "Candida aff. albicans",
        "cf. Culex pipiens",
        "Culex pipiens complex",
        "Salix alba x Salix fragilis",
        "Rhobonda gaurisanaDHJ04",
        "Wolbachia endosymbiont of Culex",
        "Escherichia phage T4",
        "Fungi_gen_Incertae_sedis",
    ],
)
def test_placeholders_are_no_species(name):
    assert not is_resolved(name, SPECIES)


@pytest.mark.parametrize(
    "name",
    [
        "coli",
        "oralis",
        "Escherichia coli",
        "Bacillus_A cereus",
        "Collinsella sp900764415",
        "[Clostridium]_innocuum",
        "Candidatus Pelagibacter ubique",
        "Fusarium oxysporum f. sp. raphani",
        "hominis (ex Hitch et al. 2024)",
        "Bacillus sphaericus",
    ],
)
def test_real_species(name):
    assert is_resolved(name, SPECIES)


@pytest.mark.parametrize(
    ("written", "species"),
    [
        ("hominis (ex Hitch et al. 2024)", "hominis"),
        ("Shewanella arctica (ex Qoura et al. 2014) (nom. illeg.)", "Shewanella arctica"),
        ("Triticum aestivum (bread wheat)", "Triticum aestivum"),
        ("Bacillus_subtilis_subsp._spizizenii", "Bacillus subtilis"),
        ("Escherichia coli K-12", "Escherichia coli"),
        ("Escherichia coli_D", "Escherichia coli_D"),
        ("Candidatus_Pelagibacter_ubique", "Candidatus_Pelagibacter ubique"),
    ],
)
def test_a_species_is_its_binomial(written, species):
    assert str(parse_species(written)) == species


def test_gtdb_suffixes_are_real_genera():
    assert all(is_resolved(f"Clostridium_{letter}", GENUS) for letter in "CFGKOP")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("d__Bacteria", "Bacteria,,,,,,"),
        ("k__A; p__P; c__B; o__; f__D; g__E", "A,P,B,,D,E,"),
        ("D_0__A;D_1__P;D_2__uncultured;D_3__;D_4__F;D_5__G;D_6__G sx;D_7__", "A,P,,,F,G,G sx"),
        ("d__Eukaryota;k__Fungi;P__X", "Eukaryota,X,,,,,"),
        ("k__Fungi;g__G;s__G_sx:sh__SH1.10FU", "Fungi,,,,,G,G_sx"),
        (" Bacteria; Firmicutes;__;", "Bacteria,Firmicutes,,,,,"),
        ("", ",,,,,,"),
    ],
)
def test_every_rank_is_read(text, names):
    assert Label.parse(text).names == tuple(names.split(","))


@given(st.text("dkps_D0; aZ.(", max_size=40))
def test_any_text_parses(text):
    label = Label.parse(text)
    assert label.text == text and len(label.names) == 7
    assert all(name in text for name in label.names)
    assert (detect_style([label]) is None) == (not label.lineage)


@pytest.mark.parametrize(
    ("file", "style"),
    [
        ("moving-pictures-gg138/taxonomy.qza", "Greengenes or NCBI"),
        ("horse-skin-silva138/taxonomy.qza", "SILVA 138"),
        ("fly-silva-legacy/taxonomy.qza", "SILVA 132 or earlier"),
        ("its-mock-unite10/taxonomy.tsv.gz", "UNITE"),
        ("pacbio-atcc-gtdb/taxonomy-gg2.tsv.gz", "GTDB or Greengenes2"),
        ("pacbio-atcc-gtdb/taxonomy-gtdb.tsv.gz", "GTDB or Greengenes2"),
    ],
)
def test_the_styles_of_real_taxonomies(file, style, data, tmp_path):
    table = TaxonomyTable.read(unpacked(data / "taxonomy/studies" / file, tmp_path))
    assert detect_style(map(Label.parse, table.labels.values())).name == style


@pytest.mark.parametrize(
    ("extra", "kept", "replaced"),
    [("\tConfidence", "\t0.70", "\t"), ("\tConsensus\tNote", "\t1.0\tx", "\t\tx"), ("", "", "")],
)
def test_only_a_replaced_label_loses_its_confidence(extra, kept, replaced, tmp_path):
    text = f"Feature ID\tTaxon{extra}\n001\t d__A ;p__é{kept}\n002\td__A{kept}\n"
    (tmp_path / "in").write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
    TaxonomyTable.read(tmp_path / "in").write(tmp_path / "out", {"002": "new"})
    assert (tmp_path / "out").read_text() == text.replace(f"002\td__A{kept}", f"002\tnew{replaced}")


def test_a_repeated_id_is_refused(tmp_path):
    (tmp_path / "in").write_text("Feature ID\tTaxon\na\tx\na\ty\n")
    with pytest.raises(InputError, match="line 3: a appears twice"):
        TaxonomyTable.read(tmp_path / "in")
