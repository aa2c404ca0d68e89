/* The prefilter guesses which proteins a profile will match, and how well.
 *
 * Its guesses only choose what HMMER looks at, and every machine and vector path makes the
 * same ones. The method is in docs/ko-search.md.
 */
#ifndef PREFILTER_H
#define PREFILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Scores are log-odds in thirds of a bit. */
enum { UNITS_PER_BIT = 3 };
#define BITS(n) (UNITS_PER_BIT * (n))

enum {
    AMINO_ACIDS = 20, /* codes 0 to 19, in HMMER's order */
    OTHER = 20,       /* X, *, U and the like */
    PADDING = 31,     /* between proteins; scores so low that it ends any match */
    CODES = 32,
    /* No residue has these codes. A node keeps its gap costs there, in eighths of a bit. */
    OPEN_INSERT = 21,
    OPEN_DELETE,
    EXTEND_INSERT,
    EXTEND_DELETE,
    WORD_EASING, /* words that start here need at most HIGHEST_WORD_CUTOFF less this */
    HIGHEST_WORD_CUTOFF = BITS(10),

    LANES = 16,    /* bytes in a vector */
    WORD_SPAN = 5, /* a word is residues 0, 1, 3 and 4 of five */
    WORDS = 20 * 20 * 20 * 20,
    WINDOW = 32,      /* residues kept around each word */
    WINDOW_LEAD = 14, /* of which this many come before it */
    BAND = 4 * LANES, /* diagonals scanned together */
    MARGIN = BAND,    /* padding on each side of a protein */
};

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }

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

/* A word to look up, and the node at which it scores well. */
typedef struct {
    uint64_t word : 20, profile : 24, node : 20;
} Visit;

enum { VISITS_AT_ONCE = 1 << 19, MAX_PROFILES = 1 << 16 };

/* A group of occurrences, and the WINDOW nodes that their columns meet. */
typedef struct {
    const Group *group;
    const Node *nodes;
    int cutoff;
} Window;

enum { WINDOWS_AT_ONCE = 4 };

/* An ungapped match. */
typedef struct {
    int node;
    int residue;
    int length;
    int score;
} Segment;

/* A pair with more segments than this is a repeat, which is left to HMMER to judge. */
enum { MAX_SEGMENTS = 2048, UNBOUNDED = BITS(1 << 28) };

typedef struct {
    int count;
    bool overflowed;
    int best_left_out; /* of the segments, once only their best chain is left */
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

/* The nodes of one residue's row that are in a band. */
typedef struct {
    int first, end;
} Span;

typedef struct Aligner Aligner; /* working space for banded_forward */

typedef struct {
    int32_t estimate;  /* of HMMER's Forward score */
    int32_t is_single; /* one plain domain, which HMMER will not divide */
} Alignment;

typedef struct {
    int32_t protein;
    int32_t profile;
    int32_t chain; /* a score of ungapped segments, joined */
} Pair;

/* The two inner loops, once for each instruction set. Each finds the best run of scores
 * in every lane and returns a bit mask of the lanes where it reaches the cutoff. */
typedef struct {
    const char *name;
    bool (*supported)(void);
    /* Lanes are the occurrences in each window's group. */
    uint64_t (*scan_windows)(const Window windows[WINDOWS_AT_ONCE]);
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

/* word_list.c; goes on from `next`, and needs room for VISITS_AT_ONCE + WORDS. */
size_t list_words(const Profile *profiles, size_t profile_count, Visit *next, Visit *visits);

/* word_scan.c; there are Seeds for each profile. */
bool find_seeds(const WordIndex *index, const Profile *profiles, size_t profile_count,
                const VectorPath *path, Seeds *seeds);

/* segments.c */
void extend_seeds(const Profile *profile, Protein protein, const uint64_t *seeds, size_t count,
                  Segments *segments);
void scan_all_diagonals(const Profile *profile, Protein protein, const VectorPath *path,
                        Segments *segments);

/* chain.c; leaves only the best chain in `segments`, and returns its score. */
int chain_segments(Segments *segments, const Profile *profile, int protein_length);

/* band.c; gives each residue's row its span. */
void lay_band(const Segments *chain, int nodes, int residues, Span *rows);

/* banded_forward.c */
Aligner *aligner_new(void);
void aligner_free(Aligner *aligner);
Alignment banded_forward(Aligner *aligner, const Profile *profile, Protein protein,
                         const Segments *chain);

/* composition_bias.c */
double composition_bias(const uint8_t *digits, size_t length, const double *odds, int nodes);

/* domain_bound.c; `odds` has a row of `nodes` for each of HMMER's residue codes. */
bool domain_may_reach(const uint8_t *digits, size_t length, const double *odds,
                      const double *transitions, size_t nodes, double bits);

/* The caller frees what these two give, which is NULL if memory runs out. */

/* first_look.c; the pairs with good seeds, by profile and then protein. */
Pair *first_look(const WordIndex *index, const Profile *profiles, size_t profile_count,
                 const VectorPath *path, size_t *count);

/* second_look.c; one for each pair, with an estimate of 0 if it falls short of its `chain`. */
Alignment *second_look(const WordIndex *index, const Profile *profiles, const Pair *pairs,
                       size_t count, const VectorPath *path);

#endif
