"""Invent protein families, in the current folder: an alignment of each, and proteins to search."""

import random
from pathlib import Path

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
rng = random.Random(1)


def invented(length):
    return "".join(rng.choices(LETTERS, k=length))


def mutated(protein, share):
    return "".join(rng.choice(LETTERS) if rng.random() < share else old for old in protein)


lengths = {"K90001": 90, "K90002": 70, "K90003": 60, "K90004": 80, "K90005": 50}
ancestors = {ko: invented(length) for ko, length in lengths.items()}
ancestors["K90006"] = mutated(ancestors["K90001"], 0.3)
for ko, ancestor in ancestors.items():
    Path(f"{ko}.afa").write_text("".join(f">m{n}\n{mutated(ancestor, 0.25)}\n" for n in range(8)))

full, domain, repeat, unrated, _, paralogue = ancestors.values()
cores = {
    **{f"full_{n}": mutated(full, 0.40) for n in range(8)},
    **{f"domain_{n}": mutated(domain, 0.35) for n in range(8)},
    "full_strong": mutated(full, 0.05),
    "paralogue": mutated(paralogue, 0.1),
    "fusion": mutated(full, 0.2) + invented(20) + mutated(domain, 0.1),
    "domain_twice_weak": mutated(domain, 0.5) + invented(20) + mutated(domain, 0.5),
    "repeat_once": mutated(repeat, 0.3),
    "repeat_twice": mutated(repeat, 0.3) + invented(20) + mutated(repeat, 0.3),
    "no_threshold": mutated(unrated, 0.05),
    "fragment": full[:20],
    "unrelated": invented(100),
    "a_name_that_is_longer_than_its_column": mutated(domain, 0.1),
}
proteins = {name: f"M{invented(15)}{core}{invented(15)}" for name, core in cores.items()}
proteins["twin with a description"] = proteins["full_strong"]
proteins["with_stop"] = proteins["paralogue"] + "*"
Path("sample.faa").write_text("".join(f">{name}\n{text}\n" for name, text in proteins.items()))
