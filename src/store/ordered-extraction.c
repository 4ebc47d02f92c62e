#include "store/ordered-extraction.h"

#include "base/bytes.h"
#include "store/ingest.h"

static void
put_path (GByteArray *out, const char *path)
{
  gsize length = path != NULL ? strlen (path) : 0;

  put_u32 (out, length);
  put_bytes (out, path, length);
}

static char *
take_path (Cursor *cursor)
{
  guint32 length = take_u32 (cursor);
  const char *path = (const char *) take_array (cursor, length, 1);

  return length > 0 ? g_strndup (path, length) : NULL;
}

/* With its stamp in the order, a photo that changes later does not get the old features. */
static void
describe_photo (gconstpointer data, GByteArray *body)
{
  const ExtractionItem *item = data;

  put_u64 (body, item->photo->stamp);
  put_u32 (body, item->photo->set_id);
  put_path (body, item->photo->path);
  put_path (body, item->input->mask_of (item->input, item->photo));
}

void
ordered_extraction_list (GBytes *order, GArray *photos, GPtrArray *masks)
{
  for (Cursor cursor = cursor_over_bytes (order); cursor.left > 0 && !cursor.overrun;)
    {
      InputPhoto *photo = input_photos_add (photos, "");

      photo->stamp = take_u64 (&cursor);
      photo->set_id = take_u32 (&cursor);
      photo->path = take_path (&cursor);
      if (photo->path == NULL)
        photo->path = g_strdup ("");
      g_ptr_array_add (masks, take_path (&cursor));
    }
}

static void
put_outcome (GByteArray *out, guint position, const ExtractionItem *item)
{
  const Extracted *outcome = item->outcome;
  gsize size = 0;
  gconstpointer encoded = outcome->encoded != NULL ? g_bytes_get_data (outcome->encoded, &size) : NULL;

  put_u32 (out, position);
  put_bytes (out, item->content.bytes, DIGEST_SIZE);
  put_bytes (out, outcome->key.bytes, DIGEST_SIZE);
  put_f64 (out, outcome->where.time);
  put_f64 (out, outcome->where.latitude);
  put_f64 (out, outcome->where.longitude);
  put_u32 (out, outcome->features);
  put_u32 (out, size);
  put_bytes (out, encoded, size);
}

static gboolean
adopt_outcome (Extraction *extraction, ExtractionItem *items, guint count, Cursor *cursor, GError **error)
{
  guint position = take_u32 (cursor);
  Digest content;
  Extracted made = { 0 };

  take_bytes (cursor, content.bytes, DIGEST_SIZE);
  take_bytes (cursor, made.key.bytes, DIGEST_SIZE);
  made.where.time = take_f64 (cursor);
  made.where.latitude = take_f64 (cursor);
  made.where.longitude = take_f64 (cursor);
  made.features = take_u32 (cursor);

  guint32 size = take_u32 (cursor);
  const guint8 *data = take_array (cursor, size, 1);
  if (cursor->overrun || position >= count)
    return TRUE;

  g_autoptr (GBytes) encoded = size > 0 ? g_bytes_new (data, size) : NULL;
  made.encoded = encoded;
  return extraction_adopt (extraction, &items[position], &content, &made, error);
}

GBytes *
ordered_extraction_fulfil (Input *input, Extraction *extraction, const Workers *workers, GError **error)
{
  guint count = input->photos->len;
  g_autofree ExtractionItem *items = g_new (ExtractionItem, count);

  for (guint i = 0; i < count; i++)
    items[i] = (ExtractionItem){ input, &g_array_index (input->photos, InputPhoto, i) };
  if (!extraction_run (extraction, items, count, workers, error))
    return NULL;

  GByteArray *out = g_byte_array_new ();
  for (guint i = 0; i < count; i++)
    if (items[i].outcome->error == NULL)
      put_outcome (out, i, &items[i]);
  return g_byte_array_free_to_bytes (out);
}

gboolean
ordered_extraction_take (Handover *handover, Extraction *extraction, ExtractionItem *items, guint count,
                         guint n_left, GError **error)
{
  /* Other programs' features are only copied, which no shard would do faster. */
  if (items[0].input->mask_of == NULL)
    return TRUE;

  for (guint first = 0; first < count; first += INGEST_BATCH)
    {
      Workload work = { ORDER_EXTRACT,  items[0].input->fingerprint,
                        items + first,  sizeof *items,
                        n_left - first, INGEST_BATCH,
                        describe_photo };
      g_autoptr (GBytes) result = NULL;

      if (!handover_take (handover, &work, &result, error))
        return FALSE;
      if (result == NULL)
        continue;
      for (Cursor cursor = cursor_over_bytes (result); cursor.left > 0 && !cursor.overrun;)
        if (!adopt_outcome (extraction, items + first, MIN (count - first, INGEST_BATCH), &cursor, error))
          return FALSE;
    }
  return TRUE;
}
