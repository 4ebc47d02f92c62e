#include "pipeline/matched-graph.h"

#include "base/bytes.h"
#include "base/fail.h"
#include "features/sift.h"
#include "image/enhance.h"
#include "pipeline/match/records.h"
#include "pipeline/second-look/stored-views.h"
#include "store/stored-sets.h"

/* Raise it with any change to how keypoints or matrices are put into pixels. */
#define PIXELS_VERSION 1

struct MatchReader
{
  const MatchedGraph *matched;
  Store *store;
};

static guint32
set_of (const ViewGraph *graph, guint photo)
{
  return ((const Photo *) graph->photos->pdata[photo])->set;
}

MatchedGraph *
matched_graph_new (ViewGraph *graph, const Digest *verifier, gboolean has_own_keypoints, gboolean is_full)
{
  MatchedGraph *matched = g_atomic_rc_box_new (MatchedGraph);
  g_autoptr (GArray) live = photo_table_list_sets (graph->table);
  g_autofree guint *firsts = g_new0 (guint, live->len + 1);

  *matched = (MatchedGraph){ view_graph_ref (graph),
                             g_new0 (MatchedPhoto, graph->photos->len),
                             g_new0 (guint32, graph->pairs->len),
                             has_own_keypoints,
                             has_own_keypoints || is_full,
                             *verifier };
  for (guint i = graph->photos->len; i-- > 0;)
    firsts[id_array_find (live, set_of (graph, i))] = i;
  for (guint i = 0; i < graph->photos->len; i++)
    matched->photos[i].first = firsts[id_array_find (live, set_of (graph, i))];
  return matched;
}

MatchedGraph *
matched_graph_ref (MatchedGraph *matched)
{
  return g_atomic_rc_box_acquire (matched);
}

static void
matched_graph_clear (gpointer data)
{
  MatchedGraph *matched = data;

  view_graph_unref (matched->graph);
  g_free (matched->photos);
  g_free (matched->n_matches);
}

void
matched_graph_unref (MatchedGraph *matched)
{
  g_atomic_rc_box_release_full (matched, matched_graph_clear);
}

Digest
matched_graph_photo_key (const MatchedGraph *matched, guint position)
{
  const MatchedPhoto *photo = &matched->photos[position];
  guint64 parts[] = { PIXELS_VERSION,
                      matched->has_fine_features ? photo->fine_checksum : photo->stored_checksum,
                      photo->camera.width,
                      photo->camera.height,
                      photo->camera.orientation,
                      photo->views_checksum };

  return digest_of (parts, sizeof parts);
}

gboolean
matched_graph_order_pair (const MatchedGraph *matched, guint position, guint photos[2])
{
  const ListedPair *pair = &g_array_index (matched->graph->pairs, ListedPair, position);
  gboolean is_reversed = set_of (matched->graph, pair->first) > set_of (matched->graph, pair->second);

  photos[is_reversed] = pair->first;
  photos[!is_reversed] = pair->second;
  return is_reversed;
}

DerivedRecord
pair_record_locate (const PairTerms *terms)
{
  DerivedRecord record = { { terms->has_fine_features ? DERIVED_FINE_MATCHES : DERIVED_MATCHES,
                             { terms->sets[0], terms->sets[1] } } };
  guint64 parts[15] = { VERIFY_VERSION, TWO_VIEW_VERSION, SECOND_LOOK_VERSION,
                        load_u64 (terms->verifier->bytes) },
          *next = parts + 4;

  for (guint i = 0; i < 2; i++)
    {
      const MatchedPhoto *photo = terms->photos[i];

      *next++ = photo->stored_checksum;
      *next++ = photo->fine_checksum;
      *next++ = photo->views_checksum;
      *next++ = MAX (photo->camera.width, photo->camera.height);
      *next++ = load_u64 ((const guint8 *) &photo->camera.focal);
    }
  *next = checksum_of (&terms->motion, sizeof terms->motion);
  record.basis = checksum_of (parts, sizeof parts);
  return record;
}

gboolean
pair_record_read (const PairTerms *terms, Assets *assets, const DerivedRow *row, MatchJob *job,
                  GError **error)
{
  g_autoptr (GBytes) bytes = derived_read (assets, row, error);

  if (bytes == NULL || !match_job_decode (bytes, job, error))
    return FALSE;
  for (guint i = 0; i < job->outcome->matches->len; i++)
    {
      FeatureMatch match = g_array_index (job->outcome->matches, FeatureMatch, i);

      if (match.first >= terms->photos[0]->n_keypoints || match.second >= terms->photos[1]->n_keypoints)
        {
          g_clear_pointer (&job->outcome, two_view_free);
          return FAIL (error, CORRUPT, "A stored match names a feature that its photo lacks");
        }
    }
  return TRUE;
}

void
matches_reverse (GArray *matches)
{
  for (guint i = 0; i < matches->len; i++)
    {
      FeatureMatch *match = &g_array_index (matches, FeatureMatch, i);

      *match = (FeatureMatch){ match->second, match->first };
    }
}

static PairTerms
terms_of (const MatchedGraph *matched, guint pair)
{
  const ViewGraph *graph = matched->graph;
  guint photos[2];

  matched_graph_order_pair (matched, pair, photos);
  return (PairTerms){ &matched->verifier,
                      matched->has_fine_features,
                      { set_of (graph, photos[0]), set_of (graph, photos[1]) },
                      { &matched->photos[photos[0]], &matched->photos[photos[1]] },
                      selection_find_motion (graph->selection, photos[0], photos[1]) };
}

DerivedRecord
matched_graph_locate_pair (const MatchedGraph *matched, guint pair)
{
  PairTerms terms = terms_of (matched, pair);

  return pair_record_locate (&terms);
}

Digest
matched_graph_pair_key (const MatchedGraph *matched, guint position)
{
  const ListedPair *pair = &g_array_index (matched->graph->pairs, ListedPair, position);
  guint64 parts[] = { matched_graph_locate_pair (matched, position).basis, matched->n_matches[position],
                      load_u64 (matched->photos[pair->first].key.bytes),
                      load_u64 (matched->photos[pair->second].key.bytes) };

  return digest_of (parts, sizeof parts);
}

void
pixel_matches_clear (PixelMatches *matches)
{
  g_clear_pointer (&matches->matches, g_array_unref);
}

MatchReader *
match_reader_new (const MatchedGraph *matched, Store *store)
{
  return g_memdup2 (&(MatchReader){ matched, store }, sizeof (MatchReader));
}

void
match_reader_free (MatchReader *reader)
{
  g_free (reader);
}

static PixelFrame
frame_of (const PhotoCamera *camera, const float set_size[2], gboolean is_reduced)
{
  PixelFrame frame = { camera->width,
                       camera->height,
                       camera->orientation,
                       { set_size[0], set_size[1] },
                       { set_size[0], set_size[1] },
                       camera->focal };

  if (is_reduced)
    sift_extent (&(FeatureSet){ set_size[0], set_size[1] },
                 enhanced_side (MAX (camera->width, camera->height)), frame.extent);
  return frame;
}

static FeatureSet *
load_features (const MatchReader *reader, guint photo, GError **error)
{
  guint32 id = set_of (reader->matched->graph, photo);
  DerivedRow row;

  if (!reader->matched->has_fine_features)
    return stored_set_load (reader->store, id, error);
  if (!derived_find (reader->store, &(DerivedPlace){ DERIVED_FINE_FEATURES, { id, id } }, &row, error))
    return NULL;

  g_autoptr (GBytes) bytes = derived_read (
      reader->store->assets,
      row.slice.checksum == reader->matched->photos[photo].fine_checksum ? &row : &(DerivedRow){ 0 }, error);
  return bytes != NULL ? feature_set_decode_fine (bytes, error) : NULL;
}

FeatureSet *
match_reader_read_features (MatchReader *reader, guint photo, GError **error)
{
  guint32 id = set_of (reader->matched->graph, photo);
  g_autoptr (FeatureSet) own = load_features (reader, photo, error);
  g_auto (StoredViews) stored = stored_views_new (reader->store);
  g_autoptr (TiltedViews) views = NULL;

  if (own == NULL || !stored_views_expect (&stored, id, reader->matched->photos[photo].views_checksum, error)
      || !stored.source.load (&stored.source, id, &views, error))
    return NULL;

  g_autoptr (FeatureSet) set = tilted_views_append (own, views);
  if (set->count != reader->matched->photos[photo].n_keypoints)
    return FAIL_NULL (error, CORRUPT, "A feature set has another size than the catalog says");
  return g_steal_pointer (&set);
}

GBytes *
keypoints_in_pixels (const FeatureSet *set, const PhotoCamera *camera, gboolean is_reduced)
{
  PixelFrame frame = frame_of (camera, (float[]){ set->width, set->height }, is_reduced);
  gsize count = (gsize) set->count * KEYPOINT_COLUMNS;
  float *rows = g_new (float, count);

  for (gsize i = 0; i < set->count; i++)
    pixel_frame_keypoint (&frame, &set->keypoints[i], rows + i * KEYPOINT_COLUMNS);
  return g_bytes_new_take (rows, count * sizeof (float));
}

GBytes *
match_reader_read_keypoints (MatchReader *reader, guint photo, GError **error)
{
  const MatchedGraph *matched = reader->matched;
  g_autoptr (FeatureSet) set = match_reader_read_features (reader, photo, error);

  return set != NULL ? keypoints_in_pixels (set, &matched->photos[photo].camera, !matched->has_fine_features)
                     : NULL;
}

static gboolean
load_job (const MatchReader *reader, guint pair, MatchJob *job, GError **error)
{
  PairTerms terms = terms_of (reader->matched, pair);
  DerivedRecord wanted = pair_record_locate (&terms);
  DerivedRow row;

  return derived_find (reader->store, &wanted.place, &row, error)
         && pair_record_read (&terms, reader->store->assets,
                              row.basis == wanted.basis ? &row : &(DerivedRow){ 0 }, job, error);
}

gboolean
match_reader_read_pair (MatchReader *reader, guint pair, PixelMatches *matches, GError **error)
{
  const MatchedGraph *matched = reader->matched;
  guint photos[2];
  gboolean is_reversed = matched_graph_order_pair (matched, pair, photos);
  MatchJob job;

  if (matched->n_matches[pair] == 0)
    {
      *matches =
          (PixelMatches){ TWO_VIEW_DEGENERATE, .matches = g_array_new (FALSE, FALSE, sizeof (FeatureMatch)) };
      return TRUE;
    }
  if (!load_job (reader, pair, &job, error))
    return FALSE;

  g_autoptr (TwoView) outcome = job.outcome;
  if (is_reversed)
    matches_reverse (outcome->matches);

  PixelFrame first =
      frame_of (&matched->photos[photos[0]].camera, job.set_sizes[0], !matched->has_fine_features);
  PixelFrame second =
      frame_of (&matched->photos[photos[1]].camera, job.set_sizes[1], !matched->has_fine_features);
  PixelMatrices matrices = two_view_in_pixels (outcome, &first, &second);
  *matches = (PixelMatches){ outcome->config, is_reversed ? pixel_matrices_swapped (matrices) : matrices,
                             g_array_ref (outcome->matches) };
  return TRUE;
}
