#include "vectors/scan-scratch.h"

ScanScratch *
scan_scratch_new (const CodeColumns *columns, guint n_lists, guint slot, guint wanted)
{
  ScanScratch *self = g_new (ScanScratch, 1);

  *self = (ScanScratch){
    .slot = slot,
    .wanted = wanted,
    .coarse = shortlist_new (n_lists, (guint) columns->dim),
    .centred = g_new (float, TABLES_AT_ONCE * columns->dim),
    .rounded.bytes = aligned_zeros (round_up (columns->n_parts, 2) << columns->bits, 1),
    .scores = aligned_memory (GATHERED * sizeof (float)),
    .places = g_new (guint32, GATHERED + 1),
    .costs = g_new (float, wanted + GATHERED + 1),
    .rows = g_new (guint32, wanted + GATHERED + 1),
    .keys = g_new (guint64, wanted + GATHERED),
  };
  for (gsize t = 0; t < TABLES_AT_ONCE; t++)
    self->tables[t] = (CodeTable){ aligned_zeros (columns->n_parts << columns->bits, sizeof (float)),
                                   g_new (float, columns->n_parts), g_new (float, columns->n_parts) };
  return self;
}

void
scan_scratch_free (ScanScratch *self)
{
  for (gsize t = 0; t < TABLES_AT_ONCE; t++)
    {
      g_aligned_free (self->tables[t].entries);
      g_free (self->tables[t].lowest);
      g_free (self->tables[t].highest);
    }
  g_aligned_free (self->rounded.bytes);
  shortlist_free (self->coarse);
  g_free (self->centred);
  g_aligned_free (self->scores);
  g_free (self->places);
  g_free (self->costs);
  g_free (self->rows);
  g_free (self->keys);
  g_free (self);
}
