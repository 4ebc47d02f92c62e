#include "pipeline/match/photo-passes.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "base/memory.h"
#include "features/fine-sift.h"
#include "inputs/colmap-features.h"
#include "pipeline/match/records.h"
#include "pipeline/original-unit.h"
#include "pipeline/second-look/stored-views.h"

/* Raise it with any change to the camera that a photo gets. */
#define CAMERA_VERSION 1
#define DETAIL_FACT "detail"
#define CAMERAS_PER_CHUNK 1024
/* A chunk of fine features ends at either. Larger ones keep more threads busy, and smaller ones pause sooner.
 */
#define PHOTOS_PER_CHUNK 16
#define PIXELS_PER_CHUNK (100 * MB)
/* The picture and its mask, a second copy of one while it is turned upright, and the file. */
#define BYTES_PER_PIXEL 3.5
/* In a View, beside the descriptor. */
#define BYTES_PER_FEATURE 32

static const Photo *
photo_at (const MatchedGraph *matched, guint position)
{
  return matched->graph->photos->pdata[position];
}

static GArray *
list_first_photos (gpointer owner)
{
  const Matching *matching = owner;

  GArray *items = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < matching->matched->graph->photos->len; i++)
    if (matching->matched->photos[i].first == i)
      g_array_append_val (items, i);
  return items;
}

/* A feature set stands for its file and mask. It does not for an image of a database, of which it has a part.
 */
DerivedRecord
photo_record_locate (const Photo *photo, DerivedKind kind, gboolean has_own_keypoints)
{
  guint version = kind == DERIVED_CAMERA ? CAMERA_VERSION
                  : has_own_keypoints    ? COLMAP_CONVERSION
                                         : FINE_SIFT_VERSION;

  return (DerivedRecord){ { kind, { photo->set, photo->set } },
                          has_own_keypoints ? photo->stamp + version : version };
}

gboolean
last_match_load (Store *store, LastMatch *last, GError **error)
{
  g_autoptr (GBytes) fact = NULL;

  if (!store_get_fact (store, DETAIL_FACT, &fact, error))
    return FALSE;

  Cursor cursor = fact != NULL ? cursor_over_bytes (fact) : cursor_over ("", 0);
  last->detail = take_u8 (&cursor) != 0 ? VISUAL_INDEX_DETAIL_FULL : VISUAL_INDEX_DETAIL_STANDARD;
  last->focal = take_f64 (&cursor);
  return TRUE;
}

gboolean
last_match_save (Store *store, LastMatch match, GError **error)
{
  GByteArray *out = g_byte_array_new ();
  LastMatch last;

  put_u8 (out, (guint8) match.detail);
  put_f64 (out, match.focal);

  g_autoptr (GBytes) fact = g_byte_array_free_to_bytes (out);
  return last_match_load (store, &last, error)
         && ((last.detail == match.detail && last.focal == match.focal)
             || store_set_fact (store, DETAIL_FACT, fact, error));
}

/* What is gone is told before any work. */
static gboolean
check_originals (gpointer owner, GArray *missing, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < missing->len; i++)
    if (!matching_check_original (owner, g_array_index (missing, guint, i), cancellable, error))
      return FALSE;
  return TRUE;
}

/* That are decoded. */
static guint64
count_pixels (const Matching *matching, guint item)
{
  const PhotoCamera *camera = &matching->matched->photos[item].camera;

  return matching->matched->has_own_keypoints ? 0 : (guint64) camera->width * camera->height;
}

static gboolean
read_originals (const Matching *matching, const Rereading *rereading, const guint *items, guint count,
                GBytes **results, const Workers *workers, GError **error)
{
  g_autofree ExtractionItem *originals = g_new (ExtractionItem, count);
  guint64 most_pixels = 0;

  for (guint i = 0; i < count; i++)
    {
      originals[i] = *originals_find (matching->originals, photo_at (matching->matched, items[i]));
      most_pixels = MAX (most_pixels, count_pixels (matching, items[i]));
    }
  return rereading_run (rereading, originals, count, most_pixels, results, workers, error);
}

static DerivedRecord
locate_camera (gpointer owner, guint item)
{
  const MatchedGraph *matched = ((const Matching *) owner)->matched;

  return photo_record_locate (photo_at (matched, item), DERIVED_CAMERA, matched->has_own_keypoints);
}

static guint
measure_cameras (gpointer owner, const guint *items, guint count)
{
  return MIN (count, CAMERAS_PER_CHUNK);
}

static GBytes *
read_camera (const ExtractionItem *original, GCancellable *cancellable, GError **error)
{
  PhotoCamera camera;

  return original_read_camera (original, &camera, cancellable, error) ? camera_encode (&camera) : NULL;
}

static gboolean
read_cameras (gpointer owner, const guint *items, guint count, GBytes **results, const Workers *workers,
              GError **error)
{
  return read_originals (owner, &(Rereading){ read_camera }, items, count, results, workers, error);
}

static gboolean
inspect_camera (GBytes *result, guint *count, GError **error)
{
  *count = 0;
  return camera_decode (result, &(PhotoCamera){ 0 }, error);
}

static gboolean
take_camera (gpointer owner, guint item, const DerivedRow *row, GError **error)
{
  Matching *matching = owner;
  Store *store = matching->project.store;
  MatchedPhoto *photo = &matching->matched->photos[item];
  g_autoptr (GBytes) bytes = derived_read (store->assets, row, error);

  if (bytes == NULL || !camera_decode (bytes, &photo->camera, error))
    return FALSE;
  if (matching->calibration.count > 0)
    photo->camera.focal = matching->calibration.values[0];
  return packs_describe_set (store, photo_at (matching->matched, item)->set, &photo->n_keypoints,
                             &photo->stored_checksum, error);
}

const PassKind camera_pass = {
  "Reading cameras", list_first_photos, locate_camera,  check_originals,
  measure_cameras,   read_cameras,      inspect_camera, take_camera,
};

static GArray *
list_fine (gpointer owner)
{
  const Matching *matching = owner;

  return matching->matched->has_fine_features ? list_first_photos (owner)
                                              : g_array_new (FALSE, FALSE, sizeof (guint));
}

static DerivedRecord
locate_fine (gpointer owner, guint item)
{
  const MatchedGraph *matched = ((const Matching *) owner)->matched;

  return photo_record_locate (photo_at (matched, item), DERIVED_FINE_FEATURES, matched->has_own_keypoints);
}

static guint
measure_fine (gpointer owner, const guint *items, guint count)
{
  const Matching *matching = owner;
  guint taken = 0;

  for (guint64 pixels = 0; taken < MIN (count, PHOTOS_PER_CHUNK) && pixels < PIXELS_PER_CHUNK; taken++)
    pixels += count_pixels (matching, items[taken]);
  return taken;
}

guint64
fine_features_estimate (guint threads)
{
  return MAX (MIN (threads * (guint64) 2 * FINE_SIFT_MEMORY, memory_budget ()), FINE_SIFT_MEMORY);
}

static const Rereading fine_reading = { original_read_fine_features, FINE_SIFT_VERSION, PHOTOS_PER_CHUNK,
                                        FINE_SIFT_MEMORY, BYTES_PER_PIXEL };

static gboolean
compute_fine (gpointer owner, const guint *items, guint count, GBytes **results, const Workers *workers,
              GError **error)
{
  Matching *matching = owner;
  gboolean ok = read_originals (matching, &fine_reading, items, count, results, workers, error);

  /* The next chunk may have room for fewer threads. */
  originals_rest (matching->originals);
  return ok;
}

static gboolean
inspect_fine (GBytes *result, guint *count, GError **error)
{
  g_autoptr (FeatureSet) set = feature_set_decode_fine (result, error);

  *count = set != NULL ? set->count : 0;
  return set != NULL;
}

static gboolean
take_fine (gpointer owner, guint item, const DerivedRow *row, GError **error)
{
  Matching *matching = owner;
  MatchedPhoto *photo = &matching->matched->photos[item];

  photo->n_keypoints = row->count;
  photo->fine_checksum = row->slice.checksum;
  /* Descriptors may be stored in half their size. */
  matching->fine_size =
      MAX (matching->fine_size, (gsize) 2 * row->slice.size + (gsize) row->count * BYTES_PER_FEATURE);
  return TRUE;
}

/* A database's features are only copied. */
static void
offer_fine (gpointer owner, WorkUnits *units)
{
  const Matching *matching = owner;

  if (matching->matched->has_own_keypoints)
    return;
  units->kind = &fine_feature_work;
  units->basis = rereading_make_basis (&fine_reading);
}

static void
describe_fine (gpointer owner, guint item, GByteArray *body)
{
  const Matching *matching = owner;
  const Photo *photo = photo_at (matching->matched, item);

  original_unit_put (body, originals_find (matching->originals, photo), count_pixels (matching, item));
}

const PassKind fine_feature_pass = {
  "Extracting fine features",
  list_fine,
  locate_fine,
  check_originals,
  measure_fine,
  compute_fine,
  inspect_fine,
  take_fine,
  offer_fine,
  describe_fine,
};

static gboolean
open_worker (gpointer worker, Store *store, GBytes *terms, Digest *basis, GError **error)
{
  return original_unit_open_worker (worker, &fine_reading, basis);
}

const WorkKind fine_feature_work = { "fine-features", "Extracting fine features", sizeof (Rereading),
                                     open_worker, original_unit_compute };

/* Images of a database may share their largest features, and differ in the rest. */
static gboolean
check_same_rows (Matching *matching, guint position, GCancellable *cancellable, GError **error)
{
  const Photo *photo = photo_at (matching->matched, position);
  MatchedPhoto *matched = &matching->matched->photos[position];

  if (!matching_check_original (matching, position, cancellable, error))
    return FALSE;

  g_autoptr (GBytes) rows =
      original_read_fine_features (originals_find (matching->originals, photo), cancellable, error);
  if (rows != NULL
      && checksum_of (g_bytes_get_data (rows, NULL), g_bytes_get_size (rows)) != matched->fine_checksum)
    matched->problem = "it is a copy of another image, with other keypoints";
  return rows != NULL;
}

/* The pairs stage has stored them. If they have been lost since, its next run makes them again. */
static gboolean
add_views (Matching *matching, guint position, GError **error)
{
  guint32 set = photo_at (matching->matched, position)->set;
  MatchedPhoto *photo = &matching->matched->photos[position];
  g_auto (StoredViews) views = stored_views_new (matching->project.store);

  if (!stored_views_find (&views, set, error))
    return FALSE;
  photo->views_checksum = stored_views_get_checksum (&views, set);
  if (photo->views_checksum != 0)
    photo->n_keypoints += stored_views_get_row (&views, set)->count;
  return TRUE;
}

gboolean
photo_passes_conclude (Matching *matching, GCancellable *cancellable, GError **error)
{
  MatchedGraph *matched = matching->matched;

  for (guint i = 0; i < matched->graph->photos->len; i++)
    {
      MatchedPhoto *photo = &matched->photos[i];

      if (photo->first == i && photo->views_checksum == 0
          && g_array_index (matched->graph->infos, PhotoInfo, i).has_views && !add_views (matching, i, error))
        return FALSE;
      *photo = matched->photos[photo->first];
      photo->key = matched_graph_photo_key (matched, i);
      if (matched->has_own_keypoints && photo->first != i
          && !check_same_rows (matching, i, cancellable, error))
        return FALSE;
    }
  return TRUE;
}
