/* Reads the photos again for their tilted views. One that cannot be read goes without. */
#include "base/bytes.h"
#include "inputs/photo-input.h"
#include "pipeline/original-unit.h"
#include "pipeline/second-look/passes.h"
#include "pipeline/second-look/second-look.h"

/* About a second on one core. Larger chunks make fewer files and commits, and smaller ones pause sooner. */
#define PHOTOS_PER_CHUNK 48
/* Fewer are done sooner than they are handed out. */
#define LEAST_SHARED 8

static GArray *
list_sets (gpointer owner)
{
  return g_array_copy ((GArray *) second_rounds_get_sets (((const Looking *) owner)->rounds));
}

static DerivedRecord
locate (gpointer owner, guint item)
{
  return stored_views_locate (item);
}

static const ExtractionItem *
find_file (const Looking *looking, guint32 set)
{
  return g_hash_table_lookup (looking->files, GUINT_TO_POINTER (set));
}

/* Any photo of a set will do. */
static void
list_files (Looking *looking, const GArray *sets)
{
  const PhotoTable *photos = looking->looker.project.photos;

  for (guint i = 0; looking->originals != NULL && i < photos->photos->len; i++)
    {
      const Photo *photo = photo_table_at (photos, i);

      if (id_array_find (sets, photo->set) != ID_ABSENT && find_file (looking, photo->set) == NULL
          && originals_check_photo (looking->originals, photo, NULL)
          && originals_find (looking->originals, photo)->input->mask_of != NULL)
        g_hash_table_insert (looking->files, GUINT_TO_POINTER (photo->set),
                             (gpointer) originals_find (looking->originals, photo));
    }
}

static gboolean
prepare (gpointer owner, GArray *missing, GCancellable *cancellable, GError **error)
{
  Looking *looking = owner;
  guint kept = 0;

  if (!looking_prepare (owner, missing, cancellable, error))
    return FALSE;
  if (missing->len > 0 && looking->originals == NULL)
    looking->originals = originals_open (looking->run, cancellable, NULL);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  list_files (looking, missing);
  for (guint i = 0; i < missing->len; i++)
    if (find_file (looking, IDS (missing)[i]) != NULL)
      g_array_index (missing, guint, kept++) = IDS (missing)[i];
  g_array_set_size (missing, kept);
  return TRUE;
}

static guint
measure_chunk (gpointer owner, const guint *items, guint count)
{
  return MIN (count, PHOTOS_PER_CHUNK);
}

static GBytes *
read_views (const ExtractionItem *original, GCancellable *cancellable, GError **error)
{
  g_autoptr (TiltedViews) views = NULL;

  if (!photo_input_extract_views (original->input, original->photo, &original->content, &views, cancellable,
                                  error))
    return NULL;
  return views != NULL ? tilted_views_encode (views) : g_bytes_new (NULL, 0);
}

static const Rereading view_reading = { read_views, TILTED_VIEWS_VERSION, PHOTOS_PER_CHUNK };

static gboolean
compute (gpointer owner, const guint *items, guint count, GBytes **results, const Workers *workers,
         GError **error)
{
  ExtractionItem originals[PHOTOS_PER_CHUNK];

  for (guint i = 0; i < count; i++)
    originals[i] = *find_file (owner, items[i]);
  return rereading_run (&view_reading, originals, count, 0, results, workers, error);
}

static gboolean
inspect (GBytes *result, guint *count, GError **error)
{
  g_autoptr (TiltedViews) views = tilted_views_decode (result, error);

  *count = views != NULL ? tilted_views_count (views, N_TILTS) : 0;
  return views != NULL;
}

/* A blank photo has nothing to look for. */
static gboolean
take (gpointer owner, guint item, const DerivedRow *row, GError **error)
{
  if (row->count > 0)
    stored_views_add (&((Looking *) owner)->looker.views, item, row);
  return TRUE;
}

static void
offer (gpointer owner, WorkUnits *units)
{
  units->kind = &view_work;
  units->basis = rereading_make_basis (&view_reading);
}

static void
describe (gpointer owner, guint item, GByteArray *body)
{
  original_unit_put (body, find_file (owner, item), 0);
}

const PassKind view_pass = {
  "Looking again at photos",
  list_sets,
  locate,
  prepare,
  measure_chunk,
  compute,
  inspect,
  take,
  offer,
  describe,
  .least_shared = LEAST_SHARED,
  .may_give_none = TRUE,
};

static gboolean
open_worker (gpointer worker, Store *store, GBytes *terms, Digest *basis, GError **error)
{
  return original_unit_open_worker (worker, &view_reading, basis);
}

const WorkKind view_work = { "tilted-views", "Looking again at photos", sizeof (Rereading), open_worker,
                             original_unit_compute };
