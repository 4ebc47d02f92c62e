/* A result's photos by name, their features and patches, and their matches and tracks. */
#include "api/result-private.h"
#include "base/fail.h"
#include "features/keypoint-patches.h"
#include "features/tilted-views.h"
#include "graph/tracks.h"
#include "image/decode.h"
#include "image/enhance.h"

#define SEVERAL G_MAXUINT

/**
 * visual_index_result_find_position:
 * @self: a result
 * @name: (type filename): a photo's name
 * @photo: (out): its position
 * @error: a place for the error
 *
 * Finds a photo by its name. It fails for a name that two have, as a query and a photo that it found may.
 *
 * Returns: whether there is just one
 */
gboolean
visual_index_result_find_position (VisualIndexResult *self, const char *name, guint *photo, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self) && name != NULL && photo != NULL, FALSE);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autofree char *shown = g_filename_display_name (name);
  gpointer position;

  if (self->positions == NULL)
    {
      self->positions = g_hash_table_new (g_str_hash, g_str_equal);
      for (guint i = 0; i < self->graph->photos->len; i++)
        {
          const char *own = ((const Photo *) self->graph->photos->pdata[i])->name;

          g_hash_table_insert (self->positions, (gpointer) own,
                               GUINT_TO_POINTER (g_hash_table_contains (self->positions, own) ? SEVERAL : i));
        }
    }
  if (!g_hash_table_lookup_extended (self->positions, name, NULL, &position))
    return FAIL (error, NOT_FOUND, "The result has no photo named %s", shown);
  *photo = GPOINTER_TO_UINT (position);
  return *photo != SEVERAL
         || FAIL (error, INVALID_ARGUMENT, "Several photos of this query are named %s. Give a position",
                  shown);
}

static gboolean
read_rows (VisualIndexResult *self, guint photo, PhotoRows *rows, GCancellable *cancellable, GError **error)
{
  return result_check_photo (self, photo, error)
         && correspondences_read_rows (self->correspondences, photo, rows, cancellable, error);
}

/* Of x and y, and with four columns also of the scale and the angle. */
static GBytes *
narrow_keypoints (const PhotoRows *rows, gsize columns)
{
  const float *wide = g_bytes_get_data (rows->keypoints, NULL);
  float *points = g_new (float, columns * rows->set->count);

  for (gsize i = 0; i < rows->set->count; i++, wide += KEYPOINT_COLUMNS)
    {
      Keypoint shape = { .scale = 1 };

      map_shape (wide + 2, &shape);
      memcpy (points + columns * i,
              (float[]){ wide[0], wide[1], shape.scale, shape.angle * (float) (2 * G_PI) },
              columns * sizeof (float));
    }
  return g_bytes_new_take (points, columns * rows->set->count * sizeof (float));
}

/**
 * visual_index_result_read_keypoints:
 * @self: a result
 * @photo: the position of a photo, or of a query
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Gives a photo's keypoints. A stored photo's rows are those of its image in the database and in the model
 * that were made with this result, or else last from its project. A query's file is read again.
 *
 * Returns: (transfer full): for each keypoint x and y as 32-bit floats, in the pixels of the photo as it is
 * stored. The centre of the first is at (0.5, 0.5), as in COLMAP
 */
GBytes *
visual_index_result_read_keypoints (VisualIndexResult *self, guint photo, GCancellable *cancellable,
                                    GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  g_auto (PhotoRows) rows = { NULL };

  return read_rows (self, photo, &rows, cancellable, error) ? narrow_keypoints (&rows, 2) : NULL;
}

/**
 * visual_index_result_read_features:
 * @self: a result
 * @photo: the position of a photo, or of a query
 * @dimension: (out): the bytes of a descriptor
 * @keypoints: (out) (transfer full): for each row four 32-bit floats: x, y and the scale in pixels, and the
 * angle in radians, clockwise. The last two are 0 where the extractor gave none
 * @width: (out): of the photo as it is stored
 * @height: (out): likewise
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Gives a photo's features as [ctor@Features.new] takes them, in the rows of [method@Result.read_keypoints].
 *
 * Returns: (transfer full): the descriptors as the project keeps them. Ours are RootSIFT times 512
 */
GBytes *
visual_index_result_read_features (VisualIndexResult *self, guint photo, guint *dimension, GBytes **keypoints,
                                   guint *width, guint *height, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);
  g_return_val_if_fail (dimension != NULL && keypoints != NULL && width != NULL && height != NULL, NULL);

  g_auto (PhotoRows) rows = { NULL };

  if (!read_rows (self, photo, &rows, cancellable, error))
    return NULL;
  *dimension = feature_set_row_size (rows.set);
  *keypoints = narrow_keypoints (&rows, 4);
  *width = rows.camera.width;
  *height = rows.camera.height;
  return g_bytes_new (rows.set->descriptors, (gsize) rows.set->count * *dimension);
}

/* As the extractor saw it. */
static gboolean
decode_again (const Photo *photo, guint min_side, GreyImage *image, GCancellable *cancellable, GError **error)
{
  Digest content;

  if (photo->path == NULL)
    return FAIL (error, NOT_FOUND, "the project has only its features, and not its file");

  g_autoptr (PhotoFile) file = photo_file_read (photo->path, &content, cancellable, error);
  return file != NULL
         && (digest_equal (&content, &photo->content)
             || FAIL (error, BAD_INPUT, "it has changed since its features were extracted"))
         && decode_photo (file, min_side, image, &(PhotoMetadata){ 0 }, cancellable, error)
         && enhance_for_detection (image, error);
}

/**
 * visual_index_result_cut_patches:
 * @self: a result
 * @photo: the position of a photo, or of a query
 * @side: of a patch in pixels, from 2 to 128
 * @span: the side of the square that a patch shows, in scales of its keypoint, from 1 to 256. SIFT sees 13
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Cuts a patch around each keypoint, turned by its angle and brought to its scale, for a descriptor of your
 * own. The photo's file is read again, and its features must be our SIFT's.
 *
 * Returns: (transfer full): for each row of [method@Result.read_keypoints], @side rows of @side grey bytes
 */
GBytes *
visual_index_result_cut_patches (VisualIndexResult *self, guint photo, guint side, double span,
                                 GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  g_auto (PhotoRows) rows = { NULL };
  g_auto (GreyImage) image = { 0 };

  if (side < 2 || side > PATCH_MAX_SIDE)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A patch's side must be from 2 to %d, not %u", PATCH_MAX_SIDE,
                      side);
  if (!(span >= 1 && span <= PATCH_MAX_SPAN))
    return FAIL_NULL (error, INVALID_ARGUMENT, "A patch's span must be from 1 to %d, not %g", PATCH_MAX_SPAN,
                      span);
  if (!read_rows (self, photo, &rows, cancellable, error))
    return NULL;
  if (!rows.is_ours)
    return FAIL_NULL (error, INCOMPATIBLE,
                      "Patches are cut only at our own SIFT's keypoints. Give the folder of photos, with the "
                      "default method");

  const Photo *stored = self->graph->photos->pdata[photo];
  g_autofree char *shown = g_filename_display_name (stored->name);
  GBytes *patches =
      decode_again (stored, rows.is_fine ? FINE_PATCHES_SIDE : SIFT_MIN_SIDE, &image, cancellable, error)
          ? keypoint_patches_cut (&image, rows.set, rows.is_fine, side, (float) span, error)
          : NULL;
  if (patches == NULL)
    g_prefix_error (error, "Cannot cut patches from %s: ", shown);
  return patches;
}

/**
 * visual_index_result_match:
 * @self: a result
 * @first: the position of a photo, or of a query
 * @second: another; the two need not be a listed pair
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Matches two photos as `visual-index match` does. All the matches fit one two-view geometry, and photos that
 * do not overlap have none.
 *
 * Returns: (transfer full): for each match two `guint32`: its rows in [method@Result.read_keypoints] of the
 * first photo and of the second
 */
GBytes *
visual_index_result_match (VisualIndexResult *self, guint first, guint second, GCancellable *cancellable,
                           GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  g_autoptr (GArray) matches =
      result_check_photo (self, first, error) && result_check_photo (self, second, error)
          ? correspondences_match (self->correspondences, first, second, cancellable, error)
          : NULL;
  return matches != NULL ? g_bytes_new (matches->data, matches->len * sizeof (FeatureMatch)) : NULL;
}

/**
 * visual_index_result_find_tracks:
 * @self: a result
 * @matches: (out) (transfer full): for each match within the tracks two `guint32`: its rows in the returned
 * table, the lower first. Any other two rows of a track are joined only through further photos
 * @cancellable: (nullable): a way to stop
 * @error: a place for the error
 *
 * Joins the matches of all listed pairs into tracks, each of which shows one scene point. A track that would
 * hold two keypoints of one photo has a false match, and is left out.
 *
 * Returns: (transfer full): for each keypoint in a track three `guint32`: the track's number, the photo's
 * position, and the row in its [method@Result.read_keypoints]. They are sorted in that order
 */
GBytes *
visual_index_result_find_tracks (VisualIndexResult *self, GBytes **matches, GCancellable *cancellable,
                                 GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self) && matches != NULL, NULL);

  const GArray *pairs = self->graph->pairs;
  g_autoptr (CorrespondencesHold) hold = pairs->len > 0 ? correspondences_hold (self->correspondences) : NULL;
  g_autoptr (GArray) matched = matched_pairs_new ();
  gsize n_matches = 0;

  for (guint i = 0; i < pairs->len; i++)
    {
      const ListedPair *pair = &g_array_index (pairs, ListedPair, i);
      GArray *found =
          g_cancellable_set_error_if_cancelled (cancellable, error)
              ? NULL
              : correspondences_match (self->correspondences, pair->first, pair->second, cancellable, error);

      if (found == NULL)
        return NULL;
      g_array_append_vals (matched, &(MatchedPair){ pair->first, pair->second, found }, 1);
      if ((n_matches += found->len) > TRACKS_MAX_MATCHES)
        return FAIL_NULL (error, LIMIT, "Tracks are made of at most %d matches. Take a part of the photos",
                          TRACKS_MAX_MATCHES);
    }
  return tracks_find (matched, self->graph->photos->len, matches);
}
