/* The prefilter guesses which proteins a profile will match, and how well.
 *
 * Its guesses only choose what HMMER looks at. They are made in integers, so every
 * machine and vector path makes the same ones. The method is in docs/ko-search.md.
 */
#ifndef PREFILTER_H
#define PREFILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Scores are log-odds in thirds of a bit. */
#define BITS(n) (3 * (n))

enum {
    AMINO_ACIDS = 20, /* codes 0 to 19, in HMMER's order */
    OTHER = 20,       /* X, *, U and the like */
    PADDING = 31,     /* between proteins; scores so low that it ends any match */
    CODES = 32,

    LANES = 16,    /* bytes in a vector */
    WORD_SPAN = 5, /* a word is residues 0, 1, 3 and 4 of five */
    WORDS = 20 * 20 * 20 * 20,
    WINDOW = 32,      /* residues kept around each word */
    WINDOW_LEAD = 14, /* of which this many come before it */
    BAND = 4 * LANES, /* diagonals scanned together */
    MARGIN = BAND,    /* padding on each side of a protein */
};

typedef int8_t Node[CODES]; /* the score of each code at one position of a profile */

typedef struct {
    const Node *nodes;
    int length;
    int word_cutoff;
    int window_cutoff;
    bool one_domain; /* judged on its best domain, not on the sum of all */
} Profile;

typedef struct {
    const uint8_t *codes; /* readable MARGIN codes beyond both ends */
    int length;
} Protein;

/* Up to LANES occurrences of one word, transposed so that a vector holds a column. */
typedef struct {
    uint8_t columns[WINDOW][LANES];
} Group;

typedef struct {
    uint32_t protein_count;
    uint8_t *codes;        /* all proteins, with margins */
    uint32_t *starts;      /* protein -> its place in codes; one extra entry at the end */
    uint32_t *owners;      /* place in codes / MARGIN -> protein */
    uint32_t *first_group; /* word -> its first group; one extra entry at the end */
    Group *groups;
    uint32_t *places; /* group * LANES + lane -> the word's place in codes */
} WordIndex;

/* An ungapped match. */
typedef struct {
    int node;
    int residue;
    int length;
    int score;
} Segment;

/* A pair with more segments than this is a repeat, which is left to HMMER to judge. */
enum { MAX_SEGMENTS = 2048, UNBOUNDED = 1 << 30 };

typedef struct {
    int count;
    bool overflowed;
    Segment items[MAX_SEGMENTS];
} Segments;

typedef struct {
    uint64_t *items;
    size_t count;
    size_t capacity;
} Seeds;

/* Packed so that seeds sort by protein, then diagonal, then node. */
enum { SEED_FIELD = 18, MAX_LENGTH = 100000, MAX_PROTEINS = 1 << 24 };

static inline uint64_t seed_pack(uint32_t protein, int residue, int node) {
    uint64_t diagonal = (uint64_t)(residue - node + MAX_LENGTH);
    return ((uint64_t)protein << SEED_FIELD | diagonal) << SEED_FIELD | (uint64_t)node;
}
static inline uint32_t seed_protein(uint64_t seed) { return (uint32_t)(seed >> 2 * SEED_FIELD); }
static inline int seed_node(uint64_t seed) { return (int)(seed % (1 << SEED_FIELD)); }
static inline int seed_diagonal(uint64_t seed) {
    return seed_node(seed >> SEED_FIELD) - MAX_LENGTH;
}

typedef struct {
    int32_t protein;
    int32_t estimate; /* of HMMER's score */
} Candidate;

/* The two inner loops, once for each instruction set. Each finds the best run of scores
 * in every lane and returns a bit mask of the lanes where it reaches the cutoff. */
typedef struct {
    const char *name;
    bool (*supported)(void);
    /* Lanes are the occurrences in a group; columns [first, end) meet nodes[0], nodes[1]... */
    uint32_t (*scan_group)(const Group *group, int first, int end, const Node *nodes, int cutoff);
    /* Lanes are BAND diagonals: nodes[k] meets codes[k + lane]. */
    uint64_t (*scan_band)(const uint8_t *codes, const Node *nodes, int count, int cutoff);
} VectorPath;

extern const VectorPath *const vector_paths[]; /* best first, ending in NULL */
extern const VectorPath neon_path, sse41_path, portable_path;

/* Functions that return bool give false when memory runs out. */

/* word_index.c */
bool index_build(WordIndex *index, const char *letters, const uint32_t *lengths, uint32_t count);
void index_free(WordIndex *index);
Protein index_protein(const WordIndex *index, uint32_t number);

/* word_scan.c */
bool find_seeds(const WordIndex *index, const Profile *profile, const VectorPath *path,
                Seeds *seeds);

/* segments.c */
void extend_seeds(const Profile *profile, Protein protein, const uint64_t *seeds, size_t count,
                  Segments *segments);
void scan_all_diagonals(const Profile *profile, Protein protein, const VectorPath *path,
                        Segments *segments);

/* chain.c */
int estimate_score(Segments *segments, const Profile *profile, int protein_length);

/* composition_bias.c */
double composition_bias(const uint8_t *digits, size_t length, const double *odds, int nodes);

/* domain_bound.c; `odds` has a row of `nodes` for each of HMMER's residue codes. */
bool domain_may_reach(const uint8_t *digits, size_t length, const double *odds,
                      const double *transitions, size_t nodes, double bits);

/* candidates.c; there must be room for one candidate per protein. */
bool find_candidates(const WordIndex *index, const Profile *profile, const VectorPath *path,
                     Candidate *candidates, size_t *count);

#endif
