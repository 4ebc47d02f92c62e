/* Reading photos again, here or as a work unit. */
#pragma once

#include "pipeline/extract/extraction.h"
#include "pipeline/work-units.h"

/* What is made of each photo. */
typedef struct
{
  GBytes *(*read) (const ExtractionItem *original, GCancellable *cancellable, GError **error);
  guint32 version;
  guint most_in_unit;
  /* What a thread holds for a photo, so that only as many run as fit into the budget. 0 if it is little. */
  guint64 fixed_memory;
  double bytes_per_pixel;
} Rereading;

/* Sets each of `results`. After a failure some may be set. `most_pixels` is for the largest photo. */
gboolean rereading_run (const Rereading *rereading, const ExtractionItem *originals, guint count,
                        guint64 most_pixels, GBytes **results, const Workers *workers, GError **error);
/* The basis of its work units. */
Digest rereading_make_basis (const Rereading *rereading);

/* Appends a photo whose original is a file. `pixels` is how many will be decoded, or 0. */
void original_unit_put (GByteArray *body, const ExtractionItem *original, guint64 pixels);
/* For a WorkKind whose worker is a Rereading, which its `open` sets with the first. */
gboolean original_unit_open_worker (gpointer worker, const Rereading *rereading, Digest *basis);
GBytes *original_unit_compute (gpointer worker, GBytes *body, const Workers *workers, GError **error);
