#include "pipeline/editing.h"

#include "base/fail.h"
#include "pipeline/extract/ingest.h"
#include "pipeline/match/photo-passes.h"
#include "pipeline/match/records.h"
#include "pipeline/sources.h"

/* How much of what is handed in waits to be stored together: more saves commits, less saves memory. */
#define MOST_WAITING_BYTES (64 << 20)

/* A project of files that took features would forget its inputs, and then refuse them. */
static gboolean
check_without_inputs (Store *store, GError **error)
{
  g_autoptr (Settings) sources = sources_load (store, error);

  if (sources == NULL || option_strings (sources, "inputs")[0] == NULL)
    return sources != NULL;

  g_autofree char *shown = g_filename_display_name (option_strings (sources, "inputs")[0]);
  return FAIL (error, INVALID_ARGUMENT,
               "The project is that of %s, and takes no images or features from memory. Choose another "
               "project, or query this one with a Searcher",
               shown);
}

static Ingest *
plan_adding (Run *run, Input *input, GError **error)
{
  g_autoptr (PhotoTable) old = run_open_store (run, TRUE, error) && check_without_inputs (run->store, error)
                                   ? photo_table_load (run->store, error)
                                   : NULL;
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();

  g_ptr_array_add (inputs, input);
  return old != NULL ? ingest_new (run->store, old, inputs, INGEST_ADD, error) : NULL;
}

/* Keypoints in pixels need a photo's size, and these photos have no file to tell it. */
static gboolean
store_cameras (Store *store, Input *input, GCancellable *cancellable, GError **error)
{
  if (input->descriptor_type == DESCRIPTOR_FLOATS)
    return TRUE;

  g_autoptr (PhotoTable) stored = photo_table_load (store, error);
  g_autoptr (GHashTable) encoded = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  g_autofree DerivedRecord *records = g_new (DerivedRecord, input->photos->len);
  guint count = 0;

  for (guint i = 0; stored != NULL && i < input->photos->len; i++)
    {
      const InputPhoto *listed = &g_array_index (input->photos, InputPhoto, i);
      const Photo *photo = photo_table_find (stored, listed->name);
      PhotoCamera camera;

      if (photo == NULL || photo->set == 0 || g_hash_table_contains (encoded, GUINT_TO_POINTER (photo->set)))
        continue;
      input->read_camera (input, listed, &camera, NULL);
      records[count] = photo_record_locate (photo, DERIVED_CAMERA, FALSE);
      records[count].bytes = camera_encode (&camera);
      g_hash_table_insert (encoded, GUINT_TO_POINTER (photo->set), records[count++].bytes);
    }
  return stored != NULL && (count == 0 || derived_save (store, records, count, cancellable, error));
}

gboolean
editing_store_features (Run *run, GCancellable *cancellable, GError **error)
{
  if (run->handed_in == NULL)
    return TRUE;

  g_autoptr (Ingest) ingest = plan_adding (run, run->handed_in, error);
  Workers workers = { settings_count_threads (run->settings), cancellable };
  Progress progress;
  /* That the project has no inputs tells that its features have no other source. */
  StepResult result = step_more_if (ingest != NULL && sources_remember (run->store, run->settings, error));
  while (result == STEP_MORE)
    result = ingest_step (ingest, &workers, &progress, error);
  if (result == STEP_FAILED || !store_cameras (run->store, run->handed_in, cancellable, error))
    return FALSE;
  g_clear_pointer (&run->handed_in, input_free);
  return TRUE;
}

static gboolean
start_editing (Run *run, GError **error)
{
  if (option_strings (run->settings, "inputs")[0] != NULL)
    return FAIL (error, INVALID_ARGUMENT,
                 "A project with inputs has just their photos. Leave \"inputs\" unset");
  run_go_back (run, pipeline_stage (0));
  return TRUE;
}

gboolean
editing_add_features (Run *run, const char *name, guint scan_set, const GivenPhoto *given, GError **error)
{
  if (*name == '\0')
    return FAIL (error, INVALID_ARGUMENT, "A photo needs a name");
  if (given->set == NULL)
    return FAIL (error, INVALID_ARGUMENT, "These features have no descriptors");
  if (!start_editing (run, error))
    return FALSE;
  if (run->handed_in == NULL || !given_input_takes (run->handed_in, name, &given->fingerprint)
      || given_input_size (run->handed_in) > MOST_WAITING_BYTES)
    {
      g_autoptr (Input) next = given_input_new (given->set->type, &given->fingerprint);
      g_autoptr (Ingest) trial =
          editing_store_features (run, NULL, error) ? plan_adding (run, next, error) : NULL;

      if (trial == NULL)
        return FALSE;
      run->handed_in = g_steal_pointer (&next);
    }
  given_input_add (run->handed_in, name, scan_set, given);
  return TRUE;
}

gboolean
editing_remove_photo (Run *run, const char *name, GError **error)
{
  if (!start_editing (run, error) || !editing_store_features (run, NULL, error)
      || !run_open_store (run, FALSE, error))
    return FALSE;

  g_autofree char *shown = g_filename_display_name (name);
  gint64 changes = catalog_count_changes (run->store->catalog);
  return photo_delete (name, run->store, error)
         && (catalog_count_changes (run->store->catalog) > changes
             || FAIL (error, NOT_FOUND, "The project has no photo named %s", shown));
}
