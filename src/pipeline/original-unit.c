#include "pipeline/original-unit.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "inputs/photo-input.h"
#include "pipeline/pass.h"

typedef struct
{
  const Rereading *rereading;
  const ExtractionItem *originals;
  GBytes **results;
  GCancellable *cancellable;
} Reading;

typedef struct
{
  Input *input;
  ExtractionItem *items;
  guint count;
  guint64 most_pixels;
} OriginalUnit;

static gboolean
read_one (gsize item, guint worker, gpointer data, GError **error)
{
  const Reading *reading = data;

  reading->results[item] = reading->rereading->read (&reading->originals[item], reading->cancellable, error);
  return reading->results[item] != NULL;
}

gboolean
rereading_run (const Rereading *rereading, const ExtractionItem *originals, guint count, guint64 most_pixels,
               GBytes **results, const Workers *workers, GError **error)
{
  guint64 each = rereading->fixed_memory + (guint64) (rereading->bytes_per_pixel * (double) most_pixels);
  Workers fewer = { CLAMP (memory_budget () / MAX (each, 1), 1, workers->threads), workers->cancellable };

  return parallel_for (&fewer, count, read_one,
                       &(Reading){ rereading, originals, results, workers->cancellable }, error);
}

Digest
rereading_make_basis (const Rereading *rereading)
{
  return digest_of (&rereading->version, sizeof rereading->version);
}

void
original_unit_put (GByteArray *body, const ExtractionItem *original, guint64 pixels)
{
  put_u64 (body, original->photo->stamp);
  put_u64 (body, pixels);
  put_bytes (body, original->content.bytes, DIGEST_SIZE);
  put_string (body, original->photo->path);
  put_string (body, original->input->mask_of (original->input, original->photo));
}

/* The first `most` photos of a body. */
static gboolean
open_unit (OriginalUnit *unit, GBytes *body, guint most, GError **error)
{
  GArray *photos = input_photos_new ();
  g_autoptr (GPtrArray) masks = g_ptr_array_new_with_free_func (g_free);

  unit->items = g_new0 (ExtractionItem, most);
  for (Cursor cursor = cursor_over_bytes (body); cursor.left > 0 && !cursor.overrun && unit->count < most;
       unit->count++)
    {
      InputPhoto *photo = input_photos_add (photos, "");

      photo->stamp = take_u64 (&cursor);

      guint64 pixels = take_u64 (&cursor);
      unit->most_pixels = MAX (unit->most_pixels, MIN (pixels, G_MAXUINT32));
      take_bytes (&cursor, unit->items[unit->count].content.bytes, DIGEST_SIZE);
      photo->path = take_string (&cursor);
      if (photo->path == NULL)
        photo->path = g_strdup ("");
      g_ptr_array_add (masks, take_string (&cursor));
    }
  unit->input = photo_input_for_files (photos, masks, DESCRIPTOR_BYTES, error);
  for (guint i = 0; unit->input != NULL && i < unit->count; i++)
    {
      unit->items[i].input = unit->input;
      unit->items[i].photo = &g_array_index (photos, InputPhoto, i);
    }
  return unit->input != NULL;
}

gboolean
original_unit_open_worker (gpointer worker, const Rereading *rereading, Digest *basis)
{
  *(Rereading *) worker = *rereading;
  *basis = rereading_make_basis (rereading);
  return TRUE;
}

GBytes *
original_unit_compute (gpointer worker, GBytes *body, const Workers *workers, GError **error)
{
  const Rereading *rereading = worker;
  g_autofree GBytes **results = g_new0 (GBytes *, rereading->most_in_unit);
  OriginalUnit unit = { 0 };
  gboolean ok =
      open_unit (&unit, body, rereading->most_in_unit, error)
      && rereading_run (rereading, unit.items, unit.count, unit.most_pixels, results, workers, error);

  g_clear_pointer (&unit.input, input_free);
  g_free (unit.items);
  return pass_join_results (results, unit.count, ok);
}
