/* How much HMMER's bias filter takes off a Forward score before testing it. */
#include <math.h>

#include "prefilter.h"

/* That filter's null model switches between a background state and one with the profile's
 * overall composition. `odds` gives the second against the first, for each amino acid.
 * `digits` are HMMER's own residue codes. The result is in bits. */
double composition_bias(const uint8_t *digits, size_t length, const double *odds, int nodes) {
    double leave_background = 1 / (length + 1.0), leave_biased = 1 / (nodes / 8.0 + 1);
    double biased_share = 0.001, bits = 0, product = 1;
    for (size_t i = 0; i < length; i++) {
        double background = 1 - biased_share;
        double biased = biased_share * (digits[i] < AMINO_ACIDS ? odds[digits[i]] : 1);
        double total = background + biased;
        biased_share = (background * leave_background + biased * (1 - leave_biased)) / total;
        product *= total;
        if (i % 16 == 15) { /* before the product can leave a double's range */
            bits += log2(product);
            product = 1;
        }
    }
    return bits + log2(product);
}
