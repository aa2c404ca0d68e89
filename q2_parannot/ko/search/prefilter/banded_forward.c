/* HMMER's Forward score, nearly, from a band of the matrix and the prefilter's rounded profile.
 *
 * It uses only sums and products, in a fixed order, so every processor gives the same answer.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "prefilter.h"

/* The odds of all paths, and of those with one domain, worked out side by side. */
typedef double Odds __attribute__((vector_size(16)));

typedef struct {
    Odds match, insert, delete;
} Cell;

/* The chances of leaving a node's states. */
typedef struct {
    double mm, mi, md, im, ii, dm, dd;
} Exits;

struct Aligner {
    const Profile *profile;
    double odds_of_score[256];
    Exits *exits; /* entry k is node k - 1, as in `rows` */
    Cell *rows;   /* two */
    Span *band;
};

static const double RESCALE_ABOVE = 0x1p500;
enum { RESCALE_BITS = 500 };
static const double THIRD_OF_A_BIT = 1.2599210498948732, EIGHTH_OF_A_BIT = 1.0905077326652577;
/* HMMER divides a region only if it has a second domain with a chance of 0.2. */
static const double SURELY_ONE_DOMAIN = 0.85;

Aligner *aligner_new(void) {
    Aligner *aligner = calloc(1, sizeof *aligner);
    if (!aligner) return NULL;
    aligner->exits = calloc(MAX_LENGTH + 1, sizeof(Exits));
    aligner->rows = calloc(2 * (MAX_LENGTH + 1), sizeof(Cell));
    aligner->band = calloc(MAX_LENGTH, sizeof(Span));
    double *odds = aligner->odds_of_score - INT8_MIN;
    odds[0] = 1;
    for (int score = 1; score <= INT8_MAX; score++) {
        odds[score] = odds[score - 1] * THIRD_OF_A_BIT;
        odds[-score] = 1 / odds[score];
    }
    if (aligner->exits && aligner->rows && aligner->band) return aligner;
    aligner_free(aligner);
    return NULL;
}

void aligner_free(Aligner *aligner) {
    if (!aligner) return;
    free(aligner->exits);
    free(aligner->rows);
    free(aligner->band);
    free(aligner);
}

static void load_profile(Aligner *aligner, const Profile *profile) {
    double chance[128] = {1};
    for (int cost = 1; cost < 128; cost++) chance[cost] = chance[cost - 1] / EIGHTH_OF_A_BIT;
    for (int k = 0; k < profile->length; k++) {
        const int8_t *node = profile->nodes[k];
        double mi = chance[node[OPEN_INSERT] & 127], md = chance[node[OPEN_DELETE] & 127];
        double ii = chance[node[EXTEND_INSERT] & 127], dd = chance[node[EXTEND_DELETE] & 127];
        aligner->exits[k + 1] =
            (Exits){mi + md < 1 ? 1 - mi - md : 0, mi, md, 1 - ii, ii, 1 - dd, dd};
    }
    aligner->profile = profile;
}

/* Fills one residue's row, and returns the odds of the domains that end there. */
static Odds advance(const Aligner *aligner, const Cell *restrict from, Cell *restrict to, Span span,
                    uint8_t code, Odds entering) {
    const double *odds = aligner->odds_of_score - INT8_MIN;
    Odds ending = {0}, deleted = {0};
    for (int k = span.first; k < span.end; k++) {
        const Exits *last = &aligner->exits[k], *own = last + 1;
        Odds match = odds[aligner->profile->nodes[k][code]] *
                     (entering + from[k].match * last->mm + from[k].insert * last->im +
                      from[k].delete * last->dm);
        to[k + 1] =
            (Cell){match, from[k + 1].match * own->mi + from[k + 1].insert * own->ii, deleted};
        ending += match + deleted;
        deleted = deleted * own->dd + match * own->md;
    }
    return ending;
}

static void clear(Cell *row, Span span) {
    if (span.first < span.end)
        memset(row + span.first + 1, 0, (size_t)(span.end - span.first) * sizeof *row);
}

static void rescale(Cell *row, Span span) {
    for (Cell *cell = row + span.first + 1; cell <= row + span.end; cell++)
        *cell = (Cell){cell->match / RESCALE_ABOVE, cell->insert / RESCALE_ABOVE,
                       cell->delete / RESCALE_ABOVE};
}

Alignment banded_forward(Aligner *aligner, const Profile *profile, Protein protein,
                         const Segments *chain) {
    if (aligner->profile != profile) load_profile(aligner, profile);
    lay_band(chain, profile->length, protein.length, aligner->band);

    double nodes = profile->length, move = 3 / (protein.length + 3.0), stay = 1 - move;
    double entry = move * 2 / (nodes * (nodes + 1));
    Odds another = {profile->one_domain ? 0 : 0.5, 0};
    Odds outside = {1, 1}, done = {0}; /* before a domain, and after the last */
    Cell *from = aligner->rows, *to = from + profile->length + 1;
    Span before = {0, 0};
    int bits = 0;
    for (int i = 0; i < protein.length; i++) {
        Span span = aligner->band[i];
        Odds ending = advance(aligner, from, to, span, protein.codes[i], outside * entry);
        outside = outside * stay + ending * another;
        done = done * stay + ending * 0.5;
        if (ending[0] > RESCALE_ABOVE) {
            rescale(to, span);
            outside /= RESCALE_ABOVE;
            done /= RESCALE_ABOVE;
            bits += RESCALE_BITS;
        }
        clear(from, before);
        before = span;
        Cell *filled = to;
        to = from;
        from = filled;
    }
    clear(from, before);

    int exponent; /* the null model is 1 / (e (length + 1)) */
    double fraction = frexp(done[0] * move * (protein.length + 1) * 2.718281828, &exponent);
    return (Alignment){BITS(bits + exponent - 1) + (int)(6 * fraction - 2.5),
                       done[1] >= SURELY_ONE_DOMAIN * done[0]};
}
