/* A Bloom filter of a reference's 20-mers, on either strand. It never misses one that it holds. */
#ifndef KMERS_H
#define KMERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { K = 20, BLOCK_WORDS = 8 };

/* A k-mer sets one bit in each word of one block, so a look-up touches one cache line. */
typedef struct {
    uint32_t (*blocks)[BLOCK_WORDS];
    size_t block_count;
} KmerFilter;

/* The bases are A, C, G and T only. */
void filter_add(KmerFilter filter, const uint8_t *bases, size_t length);

/* False only if Bowtie2 can find no seed for this read. */
bool read_may_align(KmerFilter filter, const uint8_t *bases, size_t length);

#endif
