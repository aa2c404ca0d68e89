#include "kmers.h"

/* Bowtie2 also tries whole reads with one mismatch; from this length, one side holds a k-mer. */
enum { SHORTEST_SCREENED = 2 * K, BATCH = 32 };

enum { ODD_LETTER = 0, UNKNOWN_BASE = 5 };
static const uint8_t CODE_PLUS_ONE[256] = {
    ['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4, ['N'] = UNKNOWN_BASE};

typedef struct {
    uint64_t forward, reverse;
    size_t filled;
} Window;

/* Moves on by one base; returns whether the window now holds a whole k-mer. */
static bool slide(Window *window, uint64_t code) {
    window->forward = (window->forward << 2 | code) & ((UINT64_C(1) << 2 * K) - 1);
    window->reverse = window->reverse >> 2 | (3 - code) << 2 * (K - 1);
    return ++window->filled >= K;
}

/* Stored filters depend on this and on bit_in_word: changing either needs a new format version. */
static uint64_t hash_of(const Window *window) {
    uint64_t hash = window->forward < window->reverse ? window->forward : window->reverse;
    hash *= UINT64_C(0x9E3779B97F4A7C15);
    return (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
}

static uint32_t *block_of(KmerFilter filter, uint64_t hash) {
    return filter.blocks[(hash >> 32) * filter.block_count >> 32];
}

static uint32_t bit_in_word(uint64_t hash, int word) {
    return UINT32_C(1) << (hash >> 4 * word & 31);
}

void filter_add(KmerFilter filter, const uint8_t *bases, size_t length) {
    Window window = {0};
    for (size_t i = 0; i < length; i++) {
        if (!slide(&window, (CODE_PLUS_ONE[bases[i]] - 1u) & 3)) continue;
        uint64_t hash = hash_of(&window);
        uint32_t *block = block_of(filter, hash);
        for (int word = 0; word < BLOCK_WORDS; word++) block[word] |= bit_in_word(hash, word);
    }
}

static bool holds_any(KmerFilter filter, const uint64_t *hashes, size_t count) {
    for (size_t h = 0; h < count; h++) {
        const uint32_t *block = block_of(filter, hashes[h]);
        uint32_t missing = 0;
        for (int word = 0; word < BLOCK_WORDS; word++) {
            missing |= ~block[word] & bit_in_word(hashes[h], word);
            if (word == 2 && missing) break; /* most k-mers end here */
        }
        if (!missing) return true;
    }
    return false;
}

bool read_may_align(KmerFilter filter, const uint8_t *bases, size_t length) {
    if (length < SHORTEST_SCREENED) return true;
    Window window = {0};
    uint64_t hashes[BATCH]; /* looked up a batch behind, so that their blocks have time to arrive */
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        uint8_t code = CODE_PLUS_ONE[bases[i]];
        if (code == ODD_LETTER) return true; /* Bowtie2 may read it as a base */
        if (code == UNKNOWN_BASE) {
            window.filled = 0;
        } else if (slide(&window, code - 1u)) {
            hashes[count] = hash_of(&window);
            __builtin_prefetch(block_of(filter, hashes[count++]));
            if (count == BATCH && holds_any(filter, hashes, count)) return true;
            count %= BATCH;
        }
    }
    return holds_any(filter, hashes, count);
}
