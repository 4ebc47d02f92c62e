#include "api/shard-work.h"

#include "api/options-private.h"
#include "api/photo-input.h"
#include "api/result-private.h"
#include "base/bytes.h"
#include "base/fail.h"
#include "index/methods.h"
#include "index/ordered-segments.h"
#include "index/snapshot.h"
#include "pairs/checking.h"
#include "pairs/ordered-answers.h"
#include "pairs/ordered-checks.h"
#include "store/ordered-extraction.h"
#include "store/packs.h"

typedef struct
{
  DescriptorType descriptor_type;
  Digest index_key;
  PlanOptions plan;
  guint min_evidence;
} Terms;

struct ShardWork
{
  const OrderBook *book;
  Terms terms;
  Store *store;

  /* For all but extraction. */
  PhotoTable *photos;
  StoredSets *sets;
  const Method *method;
  IndexState *index;

  /* One of these. */
  Model *model;
  Gathering *gathering;
  Verifier *verifier;
  VisualIndexResult *result; /* only for its planner, which knows the scan sets */
};

GBytes *
shard_terms_encode (VisualIndexOptions *options, const PhotoTable *photos, const Digest *index_key)
{
  GByteArray *out = g_byte_array_new ();

  put_u32 (out, photos->descriptor_type);
  put_bytes (out, index_key->bytes, DIGEST_SIZE);
  put_u32 (out, option_number (options, OPTION_K));
  put_u32 (out, option_number (options, OPTION_SCOPE));
  put_u32 (out, option_number (options, OPTION_MIN_EVIDENCE));
  return g_byte_array_free_to_bytes (out);
}

static Terms
decode_terms (GBytes *encoded)
{
  Cursor cursor = cursor_over_bytes (encoded);
  Terms terms = { take_u32 (&cursor) };

  take_bytes (&cursor, terms.index_key.bytes, DIGEST_SIZE);
  terms.plan.k = take_u32 (&cursor);
  terms.plan.scope = take_u32 (&cursor);
  terms.min_evidence = take_u32 (&cursor);
  return terms;
}

static gboolean
fail_outdated (GError **error)
{
  return FAIL (error, INCOMPATIBLE,
               "The project has changed since these orders were written, or another version wrote them. Run "
               "`visual-index merge` again");
}

static gboolean
check_basis (const ShardWork *work, Digest basis, GError **error)
{
  return digest_equal (&basis, &work->book->basis) || fail_outdated (error);
}

static gboolean
open_index (ShardWork *work, GError **error)
{
  work->photos = photo_table_load (work->store, error);
  if (work->photos == NULL)
    return FALSE;

  g_autoptr (GArray) live = photo_table_list_sets (work->photos);
  work->sets = stored_sets_open (work->store, live, error);
  /* While there is a retraining, the segments are for it. */
  if (work->sets == NULL
      || (work->book->kind == ORDER_ENCODE
          && !index_state_load (work->store, &work->terms.index_key, FALSE, &work->index, error))
      || (work->index == NULL
          && !index_state_load (work->store, &work->terms.index_key, TRUE, &work->index, error)))
    return FALSE;
  work->method = work->index != NULL ? method_named (work->index->method_name) : NULL;
  return work->method != NULL || fail_outdated (error);
}

static IndexedProject
indexed_project_of (const ShardWork *work)
{
  return (IndexedProject){ work->store, work->photos, work->sets, work->method, work->index };
}

static GBytes *
extract (ShardWork *work, GBytes *order, const Workers *workers, GError **error)
{
  GArray *photos = input_photos_new ();
  g_autoptr (GPtrArray) masks = g_ptr_array_new_with_free_func (g_free);

  ordered_extraction_list (order, photos, masks);

  g_autoptr (Input) input = photo_input_for_files (photos, masks, work->terms.descriptor_type, error);
  g_autoptr (Extraction) extraction = extraction_new (packs_has_set, work->store);
  return input != NULL && check_basis (work, input->fingerprint, error)
             ? ordered_extraction_fulfil (input, extraction, workers, error)
             : NULL;
}

static gboolean
prepare_encoding (ShardWork *work, GError **error)
{
  if (!open_index (work, error)
      || !check_basis (work, index_make_basis (work->index, work->sets, NULL), error))
    return FALSE;
  work->model = index_open_model (work->store->assets, work->method, work->index, error);
  return work->model != NULL;
}

static GBytes *
encode (ShardWork *work, GBytes *order, const Workers *workers, GError **error)
{
  g_autoptr (GArray) ids = order_list_ids (order, work->method->sets_per_segment);
  SetView view = stored_sets_view (work->sets, IDS (ids), ids->len);

  return work->method->build_segment (work->model, &view.source, workers, error);
}

static gboolean
prepare_queries (ShardWork *work, GError **error)
{
  if (!open_index (work, error))
    return FALSE;

  IndexedProject project = indexed_project_of (work);
  g_autoptr (VisualIndexOptions) no_lists = visual_index_options_new ();
  work->result = result_new (work->photos);
  if (!result_read_user_lists (work->result, no_lists, NULL, error))
    return FALSE;
  result_start_planner (work->result, &work->terms.plan);
  work->gathering =
      gathering_new (&project, work->result->planner, &work->result->plan, work->terms.min_evidence);
  return check_basis (work, gathering_get_basis (work->gathering), error);
}

static GBytes *
query (ShardWork *work, GBytes *order, const Workers *workers, GError **error)
{
  g_autoptr (GArray) ids = order_list_ids (order, QUERIES_PER_STEP);
  g_autoptr (GPtrArray) answers = gathering_query (work->gathering, IDS (ids), ids->len, workers, error);

  return answers != NULL ? ordered_answers_encode (answers) : NULL;
}

static gboolean
prepare_checks (ShardWork *work, GError **error)
{
  if (!open_index (work, error))
    return FALSE;

  IndexedProject project = indexed_project_of (work);
  if (!check_basis (work, ordered_checks_make_basis (&project), error))
    return FALSE;
  work->verifier = verifier_load (work->store->assets, &work->index->verifier, error);
  return work->verifier != NULL;
}

static GBytes *
check (ShardWork *work, GBytes *order, const Workers *workers, GError **error)
{
  return ordered_checks_fulfil (work->verifier, work->sets, order, workers, error);
}

static const struct
{
  gboolean (*prepare) (ShardWork *work, GError **error);
  GBytes *(*fulfil) (ShardWork *work, GBytes *order, const Workers *workers, GError **error);
} kinds[ORDER_KINDS] = {
  [ORDER_EXTRACT] = { NULL, extract },
  [ORDER_ENCODE] = { prepare_encoding, encode },
  [ORDER_QUERY] = { prepare_queries, query },
  [ORDER_CHECK] = { prepare_checks, check },
};

ShardWork *
shard_work_open (const char *project, const OrderBook *book, GError **error)
{
  g_autoptr (ShardWork) work = g_new (ShardWork, 1);

  *work = (ShardWork){ book, decode_terms (book->terms), store_open_to_read (project, error) };
  if (work->store == NULL || (kinds[book->kind].prepare != NULL && !kinds[book->kind].prepare (work, error)))
    return NULL;
  return g_steal_pointer (&work);
}

void
shard_work_free (ShardWork *work)
{
  g_clear_pointer (&work->verifier, verifier_free);
  g_clear_pointer (&work->gathering, gathering_free);
  g_clear_object (&work->result);
  if (work->model != NULL)
    work->method->model_free (work->model);
  g_clear_pointer (&work->index, index_state_unref);
  g_clear_pointer (&work->sets, stored_sets_free);
  g_clear_pointer (&work->photos, photo_table_unref);
  g_clear_pointer (&work->store, store_free);
  g_free (work);
}

GBytes *
shard_work_fulfil (ShardWork *work, GBytes *order, const Workers *workers, GError **error)
{
  return kinds[work->book->kind].fulfil (work, order, workers, error);
}
