/* One thread's memory for scanning inverted lists. */
#pragma once

#include "kernels/code-scan.h"
#include "vectors/centroids.h"

/* Scores gathered before the best are taken from them. */
#define GATHERED_BLOCKS 256
#define GATHERED ((gsize) GATHERED_BLOCKS * CODE_BLOCK)
#define TABLES_AT_ONCE 2

typedef struct
{
  guint slot; /* in the cache of its lists */
  guint wanted;
  Shortlist *coarse;
  float *centred;
  CodeTable tables[TABLES_AT_ONCE];
  RoundedTable rounded;

  float *scores;
  gsize n_blocks;
  guint32 blocks[GATHERED_BLOCKS];
  float bases[GATHERED_BLOCKS];
  float largest_base;
  guint32 *places;

  /* The best so far, best first, and room for a shortlist after them. */
  gsize n_best;
  float *costs;
  guint32 *rows;
  guint64 *keys;
  guint64 scored;
} ScanScratch;

ScanScratch *scan_scratch_new (const CodeColumns *columns, guint n_lists, guint slot, guint wanted);
void scan_scratch_free (ScanScratch *scratch);
