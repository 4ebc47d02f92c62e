#include "pipeline/correspondences.h"

#include "base/fail.h"
#include "inputs/photo-input.h"
#include "pipeline/match/photo-passes.h"
#include "pipeline/match/records.h"
#include "pipeline/query/query.h"
#include "pipeline/second-look/stored-views.h"
#include "pipeline/sources.h"

/* Above that of any stored set, as in the search. */
#define QUERY_ID (G_MAXUINT32 - 2)
/* In pixels, for the matcher's tolerances where a photo's size is not known. */
#define USUAL_SIDE 1600

typedef struct
{
  FeatureSet *set;    /* that the index knows */
  FeatureSet *fine;   /* NULL unless its rows are those that count */
  GBytes *views;      /* the tilted ones; NULL unless they follow those rows */
  PhotoCamera camera; /* all zeros if it is not known */
  GError *camera_error;
} Loaded;

struct Correspondences
{
  GMutex mutex;
  ViewGraph *graph;
  int detail;
  GPtrArray *query_inputs;
  GivenPhoto given;

  /* The last query, since it is asked for with each of its photos. */
  guint query_position;
  Loaded query;
  /* For photos without the records of the match stage; NULL until one is met. */
  Originals *originals;

  guint n_holds;
  Store *held; /* between the calls of a hold; else NULL */
};

/* What one call has open. */
typedef struct
{
  Correspondences *self;
  GCancellable *cancellable;
  Store *store;
  Settings *sources;
  LastMatch last;
  gboolean is_ours;           /* the features are our SIFT's */
  gboolean has_own_keypoints; /* as in a MatchedGraph */
  gboolean has_fine_features;
} Visit;

static void
loaded_clear (Loaded *loaded)
{
  g_clear_pointer (&loaded->set, feature_set_unref);
  g_clear_pointer (&loaded->fine, feature_set_unref);
  g_clear_pointer (&loaded->views, g_bytes_unref);
  g_clear_error (&loaded->camera_error);
  loaded->camera = (PhotoCamera){ 0 };
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Loaded, loaded_clear)

Correspondences *
correspondences_new (ViewGraph *graph, int detail)
{
  Correspondences *self = g_new0 (Correspondences, 1);

  g_mutex_init (&self->mutex);
  self->graph = view_graph_ref (graph);
  self->detail = detail;
  return self;
}

void
correspondences_free (Correspondences *self)
{
  g_clear_pointer (&self->originals, originals_free);
  loaded_clear (&self->query);
  given_photo_clear (&self->given);
  g_clear_pointer (&self->query_inputs, g_ptr_array_unref);
  view_graph_unref (self->graph);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

static gboolean
visit_begin (Visit *visit, GError **error)
{
  Correspondences *self = visit->self;
  const PhotoTable *table = self->graph->table;

  if (table->descriptor_type == DESCRIPTOR_FLOATS)
    return FAIL (error, INCOMPATIBLE, "The project has one vector for each photo, and no keypoints");
  visit->store = self->held != NULL
                     ? g_steal_pointer (&self->held)
                     : store_open (self->graph->project_folder, STORE_EXISTING, file_ops_default (), error);
  if (visit->store == NULL || (visit->sources = sources_load (visit->store, error)) == NULL
      || !last_match_load (visit->store, &visit->last, error))
    return FALSE;
  if (self->detail == DETAIL_AS_LAST)
    self->detail = visit->last.detail;
  visit->is_ours = photo_input_extracts (&table->fingerprint);
  visit->has_own_keypoints = !visit->is_ours && table->descriptor_type == DESCRIPTOR_BYTES
                             && option_strings (visit->sources, "inputs")[0] != NULL;
  visit->has_fine_features =
      visit->has_own_keypoints || (visit->is_ours && self->detail == VISUAL_INDEX_DETAIL_FULL);
  return TRUE;
}

static void
visit_end (Visit *visit)
{
  if (visit->self->originals != NULL)
    originals_rest (visit->self->originals);
  if (visit->self->query_inputs != NULL)
    inputs_rest (visit->self->query_inputs);
  g_clear_pointer (&visit->sources, settings_free);
  if (visit->self->n_holds > 0 && visit->store != NULL)
    visit->self->held = g_steal_pointer (&visit->store);
  g_clear_pointer (&visit->store, store_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Visit, visit_end)

CorrespondencesHold *
correspondences_hold (Correspondences *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->n_holds++;
  return self;
}

void
correspondences_release (CorrespondencesHold *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (--self->n_holds == 0)
    g_clear_pointer (&self->held, store_free);
}

static gboolean
has_views (const Correspondences *self, guint position)
{
  return g_array_index (self->graph->infos, PhotoInfo, position).has_views;
}

void
correspondences_set_queries (Correspondences *self, GPtrArray *inputs, const GivenPhoto *given)
{
  g_auto (Visit) visit = { self };

  self->query_inputs = inputs != NULL ? g_ptr_array_ref (inputs) : NULL;
  if (given == NULL)
    return;
  self->given = given_photo_copy (given);
  /* A caller may keep thousands of results, and only fine features and views need the pixels. */
  if (given->pixels.bytes != NULL && !has_views (self, 0) && visit_begin (&visit, NULL)
      && !visit.has_fine_features)
    g_clear_pointer (&self->given.pixels.bytes, g_bytes_unref);
}

static const ExtractionItem *
find_original (Visit *visit, const Photo *photo, GError **error)
{
  Correspondences *self = visit->self;

  if (option_strings (visit->sources, "inputs")[0] == NULL)
    {
      g_autofree char *shown = g_filename_display_name (photo->name);

      return FAIL_NULL (error, NOT_FOUND, "The project lacks the size of %s. Add its features again", shown);
    }
  if (self->originals == NULL)
    {
      g_autoptr (PhotoTable) stored = photo_table_load (visit->store, error);
      g_autoptr (GPtrArray) inputs = stored != NULL
                                         ? sources_open (visit->sources, visit->store->folder,
                                                         stored->descriptor_type, visit->cancellable, error)
                                         : NULL;

      if (inputs == NULL)
        g_prefix_error_literal (error, "Keypoints in pixels need the project's inputs. ");
      self->originals = inputs != NULL ? originals_new (inputs, stored, error) : NULL;
    }
  return self->originals != NULL && originals_check_photo (self->originals, photo, error)
             ? originals_find (self->originals, photo)
             : NULL;
}

/* The row is all zeros if the project has no such record. */
static gboolean
find_row (const Visit *visit, const DerivedRecord *wanted, DerivedRow *row, GError **error)
{
  if (!derived_find (visit->store, &wanted->place, row, error))
    return FALSE;
  if (row->slice.size == 0 || row->basis != wanted->basis)
    *row = (DerivedRow){ 0 };
  return TRUE;
}

static gboolean
find_photo_row (const Visit *visit, const Photo *photo, DerivedKind kind, DerivedRow *row, GError **error)
{
  DerivedRecord wanted = kind == DERIVED_TILTED_VIEWS
                             ? stored_views_locate (photo->set)
                             : photo_record_locate (photo, kind, visit->has_own_keypoints);

  return find_row (visit, &wanted, row, error);
}

/* `bytes` stays NULL if the project has no such record. */
static gboolean
read_record (const Visit *visit, const Photo *photo, DerivedKind kind, GBytes **bytes, GError **error)
{
  DerivedRow row;

  return find_photo_row (visit, photo, kind, &row, error)
         && (row.slice.size == 0 || (*bytes = derived_read (visit->store->assets, &row, error)) != NULL);
}

static gboolean
load_stored_camera (Visit *visit, const Photo *photo, PhotoCamera *camera, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;

  if (!read_record (visit, photo, DERIVED_CAMERA, &bytes, error))
    return FALSE;
  if (bytes != NULL)
    return camera_decode (bytes, camera, error);

  const ExtractionItem *original = find_original (visit, photo, error);
  return original != NULL && original_read_camera (original, camera, visit->cancellable, error);
}

static gboolean
load_stored (Visit *visit, const Photo *photo, Loaded *loaded, GError **error)
{
  g_autoptr (GBytes) fine = NULL;
  const ExtractionItem *original;

  load_stored_camera (visit, photo, &loaded->camera, &loaded->camera_error);
  loaded->set = stored_set_load (visit->store, photo->set, error);
  if (loaded->set == NULL || !visit->has_fine_features)
    return loaded->set != NULL;
  if (!read_record (visit, photo, DERIVED_FINE_FEATURES, &fine, error))
    return FALSE;
  if (fine == NULL && (original = find_original (visit, photo, error)) != NULL)
    fine = original_read_fine_features (original, visit->cancellable, error);
  return fine != NULL && (loaded->fine = feature_set_decode_fine (fine, error)) != NULL;
}

static gboolean
load_given (const Visit *visit, const GivenPhoto *given, Loaded *loaded, GError **error)
{
  loaded->set = feature_set_ref (given->set);
  loaded->camera = given->camera;
  if (has_views (visit->self, 0)
      && !query_extract_views (&(Query){ given->set, .pixels = &given->pixels }, &loaded->views,
                               visit->cancellable, error))
    return FALSE;
  return !visit->has_fine_features || (loaded->fine = given_photo_extract_fine (given, error)) != NULL;
}

static ExtractionItem
find_query (const GPtrArray *inputs, const Photo *photo)
{
  for (guint i = 0; i < inputs->len; i++)
    {
      Input *input = inputs->pdata[i];

      for (guint j = 0; j < input->photos->len; j++)
        {
          const InputPhoto *listed = &g_array_index (input->photos, InputPhoto, j);

          if (listed->stamp == photo->stamp && g_str_equal (listed->name, photo->name))
            return (ExtractionItem){ input, listed };
        }
    }
  g_assert_not_reached ();
}

/* It is extracted again, so that a search for many photos need not keep their features. */
static gboolean
load_query (const Visit *visit, const Photo *photo, gboolean wants_views, Loaded *loaded, GError **error)
{
  ExtractionItem item = find_query (visit->self->query_inputs, photo);
  g_autoptr (Extraction) extraction = extraction_new (NULL, NULL);
  g_autofree char *shown = g_filename_display_name (photo->name);

  if (!extraction_run (extraction, &item, 1, &(Workers){ 1, visit->cancellable }, error))
    return FALSE;
  if (item.outcome->error != NULL)
    return FAIL (error, BAD_INPUT, "Cannot read %s again: %s", shown, item.outcome->error->message);
  if (!digest_equal (&item.content, &photo->content))
    return FAIL (error, BAD_INPUT, "%s has changed since the query", shown);
  original_read_camera (&item, &loaded->camera, visit->cancellable, &loaded->camera_error);
  loaded->set = feature_set_decode (item.outcome->encoded, error);
  if (loaded->set == NULL
      || (wants_views
          && !query_extract_views (&(Query){ loaded->set, .file = &item }, &loaded->views, visit->cancellable,
                                   error)))
    return FALSE;
  if (!visit->has_fine_features)
    return TRUE;

  g_autoptr (GBytes) fine = original_read_fine_features (&item, visit->cancellable, error);
  return fine != NULL && (loaded->fine = feature_set_decode_fine (fine, error)) != NULL;
}

static const Photo *
photo_at (const Correspondences *self, guint position)
{
  return self->graph->photos->pdata[position];
}

static gboolean
load (Visit *visit, guint position, Loaded *loaded, GError **error)
{
  Correspondences *self = visit->self;
  const Photo *photo = photo_at (self, position);
  Loaded *query = &self->query;

  if (photo->set != 0)
    return load_stored (visit, photo, loaded, error)
           && (!has_views (self, position)
               || read_record (visit, photo, DERIVED_TILTED_VIEWS, &loaded->views, error));
  if (query->set == NULL || query->camera_error != NULL || self->query_position != position)
    {
      loaded_clear (query);
      self->query_position = position;
      if (!(self->given.set != NULL ? load_given (visit, &self->given, query, error)
                                    : load_query (visit, photo, has_views (self, position), query, error)))
        {
          loaded_clear (query);
          return FALSE;
        }
    }
  *loaded =
      (Loaded){ feature_set_ref (query->set), query->fine != NULL ? feature_set_ref (query->fine) : NULL,
                query->views != NULL ? g_bytes_ref (query->views) : NULL, query->camera,
                query->camera_error != NULL ? g_error_copy (query->camera_error) : NULL };
  return TRUE;
}

static gboolean
decode_views (const Loaded *loaded, TiltedViews **views, GError **error)
{
  return loaded->views == NULL || (*views = tilted_views_decode (loaded->views, error)) != NULL;
}

void
photo_rows_clear (PhotoRows *rows)
{
  g_clear_pointer (&rows->set, feature_set_unref);
  g_clear_pointer (&rows->keypoints, g_bytes_unref);
}

gboolean
correspondences_read_rows (Correspondences *self, guint photo, PhotoRows *rows, GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_auto (Visit) visit = { self, cancellable };
  g_auto (Loaded) loaded = { NULL };
  g_autoptr (TiltedViews) views = NULL;

  if (visit_begin (&visit, error) && load (&visit, photo, &loaded, error)
      && decode_views (&loaded, &views, error))
    {
      gboolean is_fine = loaded.fine != NULL;

      if (loaded.camera_error == NULL)
        {
          FeatureSet *set = tilted_views_append (is_fine ? loaded.fine : loaded.set, views);

          *rows = (PhotoRows){ set, keypoints_in_pixels (set, &loaded.camera, visit.is_ours && !is_fine),
                               loaded.camera, visit.is_ours, is_fine };
          return TRUE;
        }
      g_propagate_error (error, g_steal_pointer (&loaded.camera_error));
    }
  store_add_advice (self->graph->project_folder, error);
  return FALSE;
}

typedef struct
{
  SetSource source;
  FeatureSet *sets[2];
} TwoSets;

static FeatureSet *
load_of_two (SetSource *source, guint position, GError **error)
{
  return feature_set_ref (((TwoSets *) source)->sets[position]);
}

typedef struct
{
  ViewSource source;
  const guint32 *ids;
  const Loaded *photos;
} ViewsOfTwo;

static gboolean
load_views_of_two (ViewSource *source, guint32 id, TiltedViews **views, GError **error)
{
  const ViewsOfTwo *two = (const ViewsOfTwo *) source;

  return decode_views (&two->photos[id != two->ids[0]], views, error);
}

static GArray *
match_fully (const Verifier *verifier, const guint32 ids[2], const Loaded photos[2], FrameMap motion,
             GCancellable *cancellable, GError **error)
{
  SetSource source = { ids[0] == ids[1] ? 1 : 2, ids, load_of_two };
  TwoSets sets = { source, { photos[0].set, photos[1].set } };
  TwoSets fine = { source, { photos[0].fine, photos[1].fine } };
  g_autoptr (Matcher) matcher = matcher_new (verifier, 0, 0);
  ViewsOfTwo views = { { load_views_of_two }, ids, photos };
  MatchJob job = { { ids[0], ids[1] },
                   .has_views = photos[0].views != NULL || photos[1].views != NULL,
                   .motion = motion };

  for (guint i = 0; i < 2; i++)
    {
      const PhotoCamera *camera = &photos[i].camera;

      job.cameras[i] =
          (ViewCamera){ camera->width > 0 ? MAX (camera->width, camera->height) : USUAL_SIDE, camera->focal };
    }

  gboolean ok = matcher_run (matcher, &sets.source, photos[0].fine != NULL ? &fine.source : NULL,
                             &views.source, &job, 1, &(Workers){ 1, cancellable }, error);
  g_autoptr (TwoView) outcome = job.outcome;
  return ok ? g_array_ref (outcome->matches) : NULL;
}

/* As far as the match stage has stored it. */
static gboolean
describe_stored (const Visit *visit, guint position, MatchedPhoto *matched)
{
  const Photo *photo = photo_at (visit->self, position);
  g_autoptr (GBytes) camera = NULL;
  DerivedRow fine = { 0 }, views = { 0 };

  if (photo->set == 0 || !read_record (visit, photo, DERIVED_CAMERA, &camera, NULL) || camera == NULL
      || !camera_decode (camera, &matched->camera, NULL)
      || !packs_describe_set (visit->store, photo->set, &matched->n_keypoints, &matched->stored_checksum,
                              NULL)
      || (visit->has_fine_features && !find_photo_row (visit, photo, DERIVED_FINE_FEATURES, &fine, NULL))
      || (has_views (visit->self, position)
          && !find_photo_row (visit, photo, DERIVED_TILTED_VIEWS, &views, NULL)))
    return FALSE;
  if (visit->last.focal > 0)
    matched->camera.focal = visit->last.focal;
  matched->n_keypoints = (visit->has_fine_features ? fine.count : matched->n_keypoints) + views.count;
  matched->fine_checksum = fine.slice.checksum;
  matched->views_checksum = views.slice.checksum;
  return TRUE;
}

/* NULL unless the match stage has stored them. A failure only costs matching them again. */
static GArray *
read_stored_matches (const Visit *visit, const guint positions[2], const guint32 ids[2], FrameMap motion)
{
  MatchedPhoto photos[2] = { 0 };
  g_autoptr (IndexState) index = NULL;

  if (!describe_stored (visit, positions[0], &photos[0]) || !describe_stored (visit, positions[1], &photos[1])
      || !index_state_load (visit->store, &visit->self->graph->index_key, TRUE, &index, NULL)
      || index == NULL)
    return NULL;

  PairTerms terms = {
    &index->verifier.digest, visit->has_fine_features, { ids[0], ids[1] }, { &photos[0], &photos[1] }, motion
  };
  DerivedRecord wanted = pair_record_locate (&terms);
  DerivedRow row;
  MatchJob job;
  if (!find_row (visit, &wanted, &row, NULL)
      || !pair_record_read (&terms, visit->store->assets, &row, &job, NULL))
    return NULL;

  g_autoptr (TwoView) outcome = job.outcome;
  return g_array_ref (outcome->matches);
}

static GArray *
match_anew (Visit *visit, const guint positions[2], const guint32 ids[2], FrameMap motion, GError **error)
{
  g_autoptr (Verifier) verifier = verifier_load_by_key (visit->store, &visit->self->graph->index_key, error);
  Loaded photos[2] = { { NULL } };
  GArray *matches = NULL;

  if (verifier != NULL && load (visit, positions[0], &photos[0], error)
      && load (visit, positions[1], &photos[1], error))
    matches = photos[0].set->type == DESCRIPTOR_BITS
                  ? verifier_match (verifier, photos[0].set, photos[1].set)
                  : match_fully (verifier, ids, photos, motion, visit->cancellable, error);
  loaded_clear (&photos[0]);
  loaded_clear (&photos[1]);
  return matches;
}

/* The match stage takes the set with the lower id first, and the order bears on the outcome. */
static GArray *
match_in_order (Visit *visit, guint first, guint second, GError **error)
{
  const Correspondences *self = visit->self;
  guint32 a = photo_at (self, first)->set != 0 ? photo_at (self, first)->set : QUERY_ID + (first > second);
  guint32 b = photo_at (self, second)->set != 0 ? photo_at (self, second)->set : QUERY_ID + (second > first);
  gboolean is_reversed = a != b ? a > b : first > second;
  const guint positions[] = { is_reversed ? second : first, is_reversed ? first : second };
  const guint32 ids[] = { MIN (a, b), MAX (a, b) };
  FrameMap motion = selection_find_motion (self->graph->selection, positions[0], positions[1]);
  GArray *matches = read_stored_matches (visit, positions, ids, motion);

  if (matches == NULL)
    matches = match_anew (visit, positions, ids, motion, error);
  if (matches != NULL && is_reversed)
    matches_reverse (matches);
  return matches;
}

GArray *
correspondences_match (Correspondences *self, guint first, guint second, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_auto (Visit) visit = { self, cancellable };
  GArray *matches = visit_begin (&visit, error) ? match_in_order (&visit, first, second, error) : NULL;

  if (matches == NULL)
    store_add_advice (self->graph->project_folder, error);
  return matches;
}
