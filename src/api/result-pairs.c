/* A result's pairs: all of them, one photo's, and the matches of one. */
#include "api/result-private.h"
#include "base/bytes.h"
#include "base/compare.h"
#include "base/fail.h"
#include "pairs/checking.h"

static const ListedPair *
pair_at (const VisualIndexResult *self, guint position)
{
  return &g_array_index (self->pairs, ListedPair, position);
}

static VisualIndexPair *
describe_pair (const ListedPair *pair)
{
  return visual_index_pair_copy (&(VisualIndexPair){ pair->first, pair->second, pair->score, pair->evidence,
                                                     pair_reason_name (pair->reason) });
}

/**
 * visual_index_result_get_n_pairs:
 * @self: a result
 *
 * Counts the pairs. A project's are sorted, each with its lower photo first. A query's are grouped by query,
 * best first.
 *
 * Returns: their number
 */
guint
visual_index_result_get_n_pairs (VisualIndexResult *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), 0);
  return self->pairs->len;
}

/**
 * visual_index_result_get_pair:
 * @self: a result
 * @pair: a pair's position
 * @error: a place for the error
 *
 * Returns: (transfer full): the pair
 */
VisualIndexPair *
visual_index_result_get_pair (VisualIndexResult *self, guint pair, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  if (pair >= self->pairs->len)
    return FAIL_NULL (error, NOT_FOUND, "There is no pair %u among %u", pair, self->pairs->len);
  return describe_pair (pair_at (self, pair));
}

/**
 * visual_index_result_get_pairs:
 * @self: a result
 *
 * Returns: (transfer full): for each pair the positions of its photos, as two `guint32`
 */
GBytes *
visual_index_result_get_pairs (VisualIndexResult *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  PhotoPair *pairs = g_new (PhotoPair, self->pairs->len);
  for (guint i = 0; i < self->pairs->len; i++)
    pairs[i] = (PhotoPair){ pair_at (self, i)->first, pair_at (self, i)->second };
  return g_bytes_new_take (pairs, self->pairs->len * sizeof *pairs);
}

/**
 * visual_index_result_get_scores:
 * @self: a result
 *
 * Returns: (transfer full): for each pair its score, as a `double`
 */
GBytes *
visual_index_result_get_scores (VisualIndexResult *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  double *scores = g_new (double, self->pairs->len);
  for (guint i = 0; i < self->pairs->len; i++)
    scores[i] = pair_at (self, i)->score;
  return g_bytes_new_take (scores, self->pairs->len * sizeof *scores);
}

static void
group_by_photo (VisualIndexResult *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->neighbour_starts != NULL)
    return;

  /* Counted two places on and filled one place on, the array ends up holding the starts. */
  guint *starts = self->neighbour_starts = g_new0 (guint, self->photos->len + 2);
  self->neighbours = g_new (guint, 2 * (gsize) self->pairs->len);
  for (guint i = 0; i < self->pairs->len; i++)
    {
      starts[pair_at (self, i)->first + 2]++;
      starts[pair_at (self, i)->second + 2]++;
    }
  for (guint i = 0; i < self->photos->len; i++)
    starts[i + 2] += starts[i + 1];
  for (guint i = 0; i < self->pairs->len; i++)
    {
      self->neighbours[starts[pair_at (self, i)->first + 1]++] = i;
      self->neighbours[starts[pair_at (self, i)->second + 1]++] = i;
    }
}

static int
compare_best_first (gconstpointer a, gconstpointer b)
{
  double first = (*(VisualIndexPair *const *) a)->score, second = (*(VisualIndexPair *const *) b)->score;

  return COMPARE (second, first);
}

/**
 * visual_index_result_list_neighbours:
 * @self: a result
 * @photo: a photo's position
 * @error: a place for the error
 *
 * Returns: (transfer container) (element-type VisualIndexPair): the photo's pairs, best first, with it as
 * `first`
 */
GPtrArray *
visual_index_result_list_neighbours (VisualIndexResult *self, guint photo, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  if (!result_check_photo (self, photo, error))
    return NULL;
  group_by_photo (self);

  GPtrArray *neighbours = g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_pair_free);
  for (guint i = self->neighbour_starts[photo]; i < self->neighbour_starts[photo + 1]; i++)
    {
      VisualIndexPair *pair = describe_pair (pair_at (self, self->neighbours[i]));

      if (pair->first != photo)
        pair->second = pair->first;
      pair->first = photo;
      g_ptr_array_add (neighbours, pair);
    }
  g_ptr_array_sort (neighbours, compare_best_first);
  return neighbours;
}

static FeatureSet *
load_set (Store *store, const Photo *photo, GError **error)
{
  g_autoptr (GArray) ids = g_array_append_val (id_array_new (), photo->set);
  g_autoptr (StoredSets) sets = stored_sets_open (store, ids, error);

  return sets != NULL ? stored_sets_load (sets, photo->set, error) : NULL;
}

static Verifier *
load_verifier (Store *store, const Digest *index_key, GError **error)
{
  g_autoptr (IndexState) index = NULL;

  if (!index_state_load (store, index_key, TRUE, &index, error))
    return NULL;
  if (index == NULL || index->verifier.size == 0)
    return FAIL_NULL (error, NOT_FOUND, "The project has no keypoints of these photos to match");
  return verifier_load (store->assets, &index->verifier, error);
}

GArray *
result_match (VisualIndexResult *self, guint first, guint second, FeatureSet **a, FeatureSet **b,
              GError **error)
{
  if (!result_check_photo (self, first, error) || !result_check_photo (self, second, error))
    return NULL;
  if (self->project_folder == NULL)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A query's features are not kept, so they cannot be matched");

  g_autoptr (Store) store = store_open (self->project_folder, STORE_EXISTING, file_ops_default (), error);
  g_autoptr (Verifier) verifier = store != NULL ? load_verifier (store, &self->index_key, error) : NULL;
  *a = verifier != NULL ? load_set (store, self->photos->pdata[first], error) : NULL;
  *b = *a != NULL ? load_set (store, self->photos->pdata[second], error) : NULL;
  if (*b != NULL)
    return verifier_match (verifier, *a, *b);
  store_add_advice (self->project_folder, error);
  return NULL;
}

static void
put_point (GByteArray *out, const FeatureSet *set, guint row)
{
  put_f32 (out, set->keypoints[row].x);
  put_f32 (out, set->keypoints[row].y);
}

/**
 * visual_index_result_find_matches:
 * @self: a project's result
 * @first: a photo's position
 * @second: another's
 * @error: a place for the error
 *
 * Matches two photos as the geometric check does. It reads their features from the project.
 *
 * Returns: (transfer full): for each agreeing match four 32-bit floats: x and y in the first photo, then in
 * the second, from the top left corner of the upright photo and in units of its longer side
 */
GBytes *
visual_index_result_find_matches (VisualIndexResult *self, guint first, guint second, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  g_autoptr (FeatureSet) a = NULL;
  g_autoptr (FeatureSet) b = NULL;
  g_autoptr (GArray) matches = result_match (self, first, second, &a, &b, error);
  if (matches == NULL)
    return NULL;

  GByteArray *out = g_byte_array_new ();
  for (guint i = 0; i < matches->len; i++)
    {
      put_point (out, a, g_array_index (matches, Match, i).first);
      put_point (out, b, g_array_index (matches, Match, i).second);
    }
  return g_byte_array_free_to_bytes (out);
}
