#include "pipeline/query/session.h"

#include "base/fail.h"
#include "pipeline/extract/extraction.h"
#include "pipeline/query/lookup.h"
#include "pipeline/sources.h"
#include "pipeline/stage-output.h"
#include "pipeline/stored-project.h"

/* More queries at once share more of the index's reading; fewer hold fewer features in memory. */
#define QUERIES_AT_ONCE 256

struct QueryIndex
{
  GMutex mutex;
  Store *store;
  StoredProject project;
  StoredSets *sets;
  Lookup *lookup;
  GHashTable *photos_by_path;
  char *warning;
};

struct QuerySession
{
  QueryIndex *index;
  Settings *options;
  LookupOptions lookup_options;
  PhotoTable *photos;
  guint n_answered;
  GArray *ranking;
  GArray *viewed; /* of guint32: the queries that have views, as in PhotoInfo */

  GPtrArray *inputs; /* may be NULL */
  guint next_input;
  guint next_photo; /* of that input */
};

void
query_index_free (QueryIndex *self)
{
  g_free (self->warning);
  g_hash_table_unref (self->photos_by_path);
  g_clear_pointer (&self->lookup, lookup_free);
  g_clear_pointer (&self->sets, stored_sets_free);
  stored_project_clear (&self->project);
  g_clear_pointer (&self->store, store_free);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

/* An index that lacks only some photos still answers, since another process may be adding them. */
static gboolean
survey_photos (QueryIndex *self, GError **error)
{
  const StoredProject *project = &self->project;
  g_autoptr (GArray) members =
      project->index != NULL ? index_state_list_members (project->index, 0, project->live) : id_array_new ();
  guint n_usable = 0, n_lacking = 0;

  if (members->len == 0)
    return FAIL (error, NOT_FOUND,
                 "The project has no indexed photos yet. `visual-index pairs` indexes them");
  for (guint i = 0; i < project->photos->photos->len; i++)
    {
      Photo *photo = photo_table_at (project->photos, i);

      if (photo->set == 0)
        continue;
      n_usable++;
      n_lacking += id_array_find (members, photo->set) == ID_ABSENT;
      if (photo->path != NULL)
        g_hash_table_insert (self->photos_by_path, (char *) photo->path, photo);
    }
  if (project->has_unread)
    self->warning = g_strdup (UNREAD_WARNING);
  else if (n_lacking > 0)
    self->warning = g_strdup_printf (
        "The index lacks %u of the project's %u photos, so answers are incomplete. " UNFINISHED_ADVICE,
        n_lacking, n_usable);
  return TRUE;
}

static gboolean
open_index (QueryIndex *self, const char *project, const Workers *workers, GError **error)
{
  self->store = store_open (project, STORE_EXISTING, file_ops_default (), error);
  if (self->store == NULL || !stored_project_load (&self->project, self->store, error)
      || !survey_photos (self, error))
    return FALSE;
  self->sets = stored_sets_open (self->store, self->project.live, error);
  if (self->sets == NULL)
    return FALSE;

  IndexedProject indexed = { self->store, self->project.photos, self->sets, self->project.method,
                             self->project.index };
  self->lookup = lookup_new (&indexed, workers, error);
  return self->lookup != NULL;
}

QueryIndex *
query_index_open (const char *folder, const Workers *workers, GError **error)
{
  QueryIndex *self = g_new0 (QueryIndex, 1);

  g_mutex_init (&self->mutex);
  self->photos_by_path = g_hash_table_new (g_str_hash, g_str_equal);
  if (open_index (self, folder, workers, error))
    return self;
  store_add_advice (folder, error);
  query_index_free (self);
  return NULL;
}

const char *
query_index_get_warning (const QueryIndex *self)
{
  return self->warning;
}

const char *
query_index_get_method (const QueryIndex *self)
{
  return self->project.method->name;
}

QuerySession *
query_session_new (QueryIndex *index, const Settings *options, GError **error)
{
  const Method *method = index->project.method;
  guint k = option_number (options, "k");

  if (method->max_top_k != 0 && k > method->max_top_k)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A query of %s takes a k of at most %u", method->name,
                      method->max_top_k);

  QuerySession session = {
    .index = index,
    .options = settings_copy (options),
    .lookup_options = { k, option_number (options, "verify") != 0, option_number (options, "min-evidence") },
    .photos = photo_table_new (),
    .ranking = g_array_new (FALSE, FALSE, sizeof (ListedPair)),
    .viewed = id_array_new (),
  };
  return g_memdup2 (&session, sizeof session);
}

void
query_session_free (QuerySession *session)
{
  settings_free (session->options);
  photo_table_unref (session->photos);
  g_array_unref (session->ranking);
  g_array_unref (session->viewed);
  g_clear_pointer (&session->inputs, g_ptr_array_unref);
  g_free (session);
}

static gboolean
ask (QuerySession *session, Query *queries, guint count, const Workers *workers, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&session->index->mutex);
  guint n_ranked = session->ranking->len;

  if (count > 0
      && !lookup_rank (session->index->lookup, queries, count, session->n_answered, &session->lookup_options,
                       session->ranking, workers, error))
    {
      g_array_set_size (session->ranking, n_ranked);
      store_add_advice (session->index->store->folder, error);
      return FALSE;
    }
  for (guint i = 0; i < count; i++, session->n_answered++)
    if (queries[i].has_views)
      g_array_append_val (session->viewed, session->n_answered);
  return TRUE;
}

/* The index always has a nearest photo, also for a query from another place. */
static GStrv
warn_of_strangers (const QuerySession *session, const ViewGraph *graph)
{
  gboolean verifies = lookup_verifies (session->index->lookup, &session->lookup_options);
  g_autoptr (GStrvBuilder) warnings = g_strv_builder_new ();

  for (guint query = 0, next = 0; query < session->n_answered; query++)
    {
      guint n_listed = 0, n_trusted = 0;

      for (; next < graph->pairs->len && g_array_index (graph->pairs, ListedPair, next).first == query;
           next++, n_listed++)
        n_trusted += !verifies || g_array_index (graph->pairs, ListedPair, next).reason != REASON_RANKED;
      if (n_trusted > 0)
        continue;

      g_autofree char *shown = g_filename_display_name (g_array_index (graph->infos, PhotoInfo, query).name);
      g_autofree char *warning =
          g_strdup_printf ("Nothing was %s for %s: %s", verifies ? "verified" : "found", shown,
                           n_listed > 0 ? "it may show another place, and its candidates are only guesses"
                                        : "the index has no candidate for it");
      g_strv_builder_add (warnings, warning);
    }
  return g_strv_builder_end (warnings);
}

ViewGraph *
query_session_finish (QuerySession *session)
{
  g_autoptr (GHashTable) positions = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < session->ranking->len; i++)
    {
      ListedPair *pair = &g_array_index (session->ranking, ListedPair, i);
      Photo *photo = photo_table_at (session->index->project.photos, pair->second);

      if (!g_hash_table_contains (positions, photo))
        {
          g_hash_table_insert (positions, photo, GUINT_TO_POINTER (g_hash_table_size (positions)));
          photo_table_add (session->photos, photo);
        }
      pair->second = session->n_answered + GPOINTER_TO_UINT (g_hash_table_lookup (positions, photo));
    }

  const StoredProject *project = &session->index->project;
  session->photos->descriptor_type = project->photos->descriptor_type;
  session->photos->fingerprint = project->photos->fingerprint;

  ViewGraph *graph = view_graph_new (session->photos);
  for (guint i = 0; i < session->viewed->len; i++)
    g_array_index (graph->infos, PhotoInfo, IDS (session->viewed)[i]).has_views = TRUE;
  graph->project_folder = g_canonicalize_filename (session->index->store->folder, NULL);
  graph->index_key = project->index->key;
  stage_output_add_needed (graph->needed, session->options, session->index->store->folder);
  view_graph_set_ranking (graph, g_array_ref (session->ranking));
  graph->warnings = warn_of_strangers (session, graph);
  return graph;
}

static gboolean
check_fingerprint (QueryIndex *self, const Digest *fingerprint, GError **error)
{
  return digest_equal (fingerprint, &self->project.photos->fingerprint)
         || FAIL (error, INCOMPATIBLE,
                  "The project's features come from another extractor. Query it with the kind of input that "
                  "made it");
}

static void
query_clear (gpointer query)
{
  feature_set_unref (((Query *) query)->features);
}

/* The project's photo that a query is, by its content and its path or name; or NULL. */
static const Photo *
find_stored (const QueryIndex *self, const ExtractionItem *item)
{
  const char *path = item->photo->path;
  const Photo *namesakes[] = { path != NULL ? g_hash_table_lookup (self->photos_by_path, path) : NULL,
                               photo_table_find (self->project.photos, item->photo->name) };

  for (guint i = 0; i < G_N_ELEMENTS (namesakes); i++)
    if (namesakes[i] != NULL && namesakes[i]->set != 0
        && digest_equal (&namesakes[i]->content, &item->content))
      return namesakes[i];
  return NULL;
}

static gboolean
ask_photos (QuerySession *session, Input *input, guint first, guint count, const Workers *workers,
            GError **error)
{
  g_autoptr (Extraction) extraction = extraction_new (NULL, NULL);
  g_autoptr (GArray) queries = g_array_new (FALSE, FALSE, sizeof (Query));
  const InputPhoto *listed = &g_array_index (input->photos, InputPhoto, first);
  ExtractionItem items[QUERIES_AT_ONCE];
  guint n_items = 0;

  g_array_set_clear_func (queries, query_clear);
  for (guint i = 0; i < count; i++)
    if (listed[i].skip_reason == NULL)
      items[n_items++] = (ExtractionItem){ input, &listed[i] };
  if (!extraction_run (extraction, items, n_items, workers, error))
    return FALSE;

  for (guint i = 0, next_item = 0; i < count; i++)
    {
      const ExtractionItem *item = listed[i].skip_reason == NULL ? &items[next_item++] : NULL;
      const Extracted *outcome = item != NULL ? item->outcome : NULL;
      Photo photo = { listed[i].name,           listed[i].path,
                      listed[i].skip_reason,    .foreign_id = listed[i].foreign_id,
                      .stamp = listed[i].stamp, .capture = CAPTURE_UNKNOWN };

      if (outcome != NULL && outcome->error != NULL)
        photo.skip_reason = outcome->error->message;
      else if (outcome != NULL)
        {
          Query query = { feature_set_decode (outcome->encoded, error), find_stored (session->index, item),
                          item };

          if (query.features == NULL)
            return FALSE;
          g_array_append_val (queries, query);
          photo.capture = outcome->capture;
          photo.content = item->content;
        }
      photo_table_add (session->photos, &photo);
    }
  return ask (session, (Query *) queries->data, queries->len, workers, error);
}

gboolean
query_session_open_inputs (QuerySession *session, GCancellable *cancellable, GError **error)
{
  session->inputs = sources_open (session->options, NULL, session->index->project.photos->descriptor_type,
                                  cancellable, error);
  for (guint i = 0; session->inputs != NULL && i < session->inputs->len; i++)
    if (!check_fingerprint (session->index, &((Input *) session->inputs->pdata[i])->fingerprint, error))
      return FALSE;
  return session->inputs != NULL;
}

GPtrArray *
query_session_get_inputs (const QuerySession *session)
{
  return session->inputs;
}

StepResult
query_session_step (QuerySession *session, const Workers *workers, Progress *progress, GError **error)
{
  Input *input = session->inputs->pdata[session->next_input];
  guint count = MIN (input->photos->len - session->next_photo, QUERIES_AT_ONCE);
  guint n_listed = session->photos->photos->len;

  if (!ask_photos (session, input, session->next_photo, count, workers, error))
    {
      g_array_set_size (session->photos->photos, n_listed);
      return STEP_FAILED;
    }
  session->next_photo += count;
  if (session->next_photo == input->photos->len)
    {
      session->next_input++;
      session->next_photo = 0;
    }

  *progress = (Progress){ "Searching", session->photos->photos->len };
  for (guint i = 0; i < session->inputs->len; i++)
    progress->total += ((Input *) session->inputs->pdata[i])->photos->len;
  if (session->next_input < session->inputs->len)
    return STEP_MORE;
  inputs_rest (session->inputs);
  return STEP_DONE;
}

gboolean
query_session_ask_features (QuerySession *session, const GivenPhoto *given, const Workers *workers,
                            GError **error)
{
  photo_table_add (session->photos, &(Photo){ "query", .foreign_id = -1, .capture = CAPTURE_UNKNOWN });
  return check_fingerprint (session->index, &given->fingerprint, error)
         && ask (session, &(Query){ given->set, .pixels = &given->pixels }, 1, workers, error);
}

gboolean
query_session_ask_stored (QuerySession *session, const char *name, gboolean drop_same_content,
                          const Workers *workers, GError **error)
{
  const Photo *photo = photo_table_find (session->index->project.photos, name);
  g_autofree char *shown = g_filename_display_name (name);

  if (photo == NULL || photo->set == 0)
    return FAIL (error, NOT_FOUND, "The project has no photo named %s", shown);

  g_autoptr (FeatureSet) features = stored_sets_load (session->index->sets, photo->set, error);
  if (features == NULL)
    store_add_advice (session->index->store->folder, error);
  session->lookup_options.scope = option_number (session->options, "scope");
  session->lookup_options.drop_same_content = drop_same_content;
  photo_table_add (session->photos, photo);
  return features != NULL && ask (session, &(Query){ features, photo }, 1, workers, error);
}
