"""A reference, and reads that only just align to it or only just fail to."""

COMPLEMENT = str.maketrans("ACGT", "TGCA")


def invented(rng, length):
    return "".join(rng.choices("ACGT", k=length))


def reference(rng):
    """Sequences with Ns, repeats, near copies, and some too short for a read."""
    plain = [invented(rng, rng.randint(400, 1500)) for _ in range(20)]
    with_ns = [
        "".join(
            invented(rng, rng.randint(5, 150)) + "N" * rng.choice([1, 1, 2, 9]) for _ in range(9)
        )
        for _ in range(4)
    ]
    common = invented(rng, 30)  # so frequent that Bowtie2 goes on to other seeds
    repeats = ["".join(invented(rng, 60) + common for _ in range(340))]
    repeats += [
        invented(rng, 90) + invented(rng, n) * (200 // n) + invented(rng, 90) for n in (1, 2, 7)
    ]
    copies = [mutated(rng, sequence, 0.08) for sequence in plain[:5]]
    short = [invented(rng, rng.randint(1, 70)) for _ in range(12)]
    sequences = [*plain, *with_ns, "NN" + invented(rng, 200), *repeats, *copies, *short]
    rng.shuffle(sequences)
    return sequences


def mutated(rng, bases, rate):
    return "".join(rng.choice("ACGT".replace(b, "")) if rng.random() < rate else b for b in bases)


def damaged(rng, bases):
    """Spend about a read's whole budget of penalties, in one of several ways."""
    longest_gap = max(1, len(bases) // 5)
    for _ in range(rng.choice([0, 0, 1, 1, 2, 4])):
        at, size = rng.randrange(len(bases)), rng.choice([1, 2, rng.randint(1, longest_gap)])
        inserted = rng.random() < 0.5
        bases = bases[:at] + (invented(rng, size) + bases[at:] if inserted else bases[at + size :])
    spared = rng.randrange(len(bases)) if rng.random() < 0.7 else len(bases)  # room for one seed
    before, seed, after = bases[:spared], bases[spared : spared + 26], bases[spared + 26 :]
    rate = rng.choice([0, 0.01, 0.05, 0.1, 0.15, 0.25, 0.35])
    bases = mutated(rng, before, rate) + seed + mutated(rng, after, rate)
    unknown = rng.choice([0, 0, 0, 0.02, 0.1])
    return "".join("N" if rng.random() < unknown else base for base in bases)


def record(rng, name, bases):
    letters = rng.choice(["I", "I", "#", "!*+45>?HI~", "#,:F"])
    return f"@{name}\n{bases}\n+\n{''.join(rng.choices(letters, k=len(bases)))}\n"


def read_pairs(rng, sequences, count):
    """Yield the FASTQ records of pairs. Some overhang a sequence, or run on into the next."""
    for number in range(count):
        first = rng.randrange(len(sequences))
        flank = sequences[(first + 1) % len(sequences)] if rng.random() < 0.5 else ""
        source = invented(rng, 25) + sequences[first] + flank + invented(rng, 25)
        source = "".join(rng.choice("ACGT") if base == "N" else base for base in source)
        length = rng.choice([rng.randint(25, 60), 100, 100, 150, rng.randint(60, 340)])
        fragment = source[rng.randrange(max(1, len(source) - length)) :][
            : length + rng.randrange(200)
        ]
        mates = [fragment[:length], fragment.translate(COMPLEMENT)[::-1][:length]]
        if rng.random() < 0.2:
            mates[0] = invented(rng, length)
        rng.shuffle(mates)
        yield [record(rng, f"r{number}", damaged(rng, mate)) for mate in mates]
