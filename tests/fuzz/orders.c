/* The files that merges and shards leave for each other. */
#include "fuzz/fuzz.h"

#include "api/shard-work.h"
#include "fuzz/small-project.h"
#include "index/candidate.h"
#include "index/ordered-segments.h"
#include "pairs/ordered-answers.h"
#include "pairs/stored-checks.h"
#include "store/ordered-extraction.h"

#define N_ITEMS 3

static const char *
find_mask (Input *input, const InputPhoto *photo)
{
  return photo->set_id == 0 ? "/mask.png" : NULL;
}

static GBytes *
read_photo (Input *input, const InputPhoto *photo, Identity *identity, GCancellable *cancellable,
            GError **error)
{
  return g_bytes_new (NULL, 0);
}

static FeatureSet *
extract_photo (Input *input, const InputPhoto *photo, GBytes *read, guint worker, Whereabouts *where,
               GCancellable *cancellable, GError **error)
{
  return fuzz_byte_set (photo->set_id);
}

static Input *
get_input (void)
{
  static Input input = { .read = read_photo, .extract = extract_photo, .mask_of = find_mask };

  if (input.photos == NULL)
    for (input.photos = input_photos_new (); input.photos->len < N_ITEMS;)
      {
        InputPhoto *photo = input_photos_add (input.photos, "a");

        photo->path = g_strdup ("/a.jpg");
        photo->set_id = input.photos->len / 2;
      }
  return &input;
}

/* These two fail if they find no result, and then leave their order with `handover`. */
static gboolean
take_features (Handover *handover, GError **error)
{
  g_autoptr (Extraction) extraction = extraction_new (NULL, NULL);
  Input *input = get_input ();
  ExtractionItem items[N_ITEMS];

  for (guint i = 0; i < N_ITEMS; i++)
    items[i] = (ExtractionItem){ input, &g_array_index (input->photos, InputPhoto, i) };
  return ordered_extraction_take (handover, extraction, items, N_ITEMS, N_ITEMS, error)
         && extraction_run (extraction, items, N_ITEMS, &fuzz_workers, error);
}

static gboolean
take_answers (Handover *handover, GError **error)
{
  g_autoptr (GPtrArray) answers = NULL;

  if (!ordered_answers_take (handover, (Digest){ 0 }, (const guint32[]){ 1, 2, 3 }, N_ITEMS, &answers, error))
    return FALSE;
  g_assert_true (answers == NULL || answers->len == N_ITEMS);
  return TRUE;
}

static Handover *
order_both (void)
{
  Handover *handover = handover_new (fuzz_scratch ()->folder);
  g_autoptr (GBytes) terms = g_bytes_new_static ("terms", 5);

  orders_sweep (handover->folder, NULL);
  handover->is_merge = TRUE;
  g_assert_false (take_features (handover, NULL) || take_answers (handover, NULL));
  g_assert_true (handover_publish (handover, terms, NULL));
  return handover;
}

static void
seed_book (GPtrArray *seeds)
{
  handover_free (order_both ());
  g_ptr_array_add (seeds, scratch_read_bytes (fuzz_scratch (), "shards/orders"));
}

static gboolean
parse_book (GBytes *input, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (fuzz_file ("shards/orders", input));
  g_autoptr (OrderBook) book = order_book_load (folder, error);

  for (guint i = 0; book != NULL && i < book->orders->len; i++)
    {
      GBytes *body = order_book_at (book, i)->body;
      g_autoptr (GArray) photos = input_photos_new ();
      g_autoptr (GPtrArray) masks = g_ptr_array_new_with_free_func (g_free);

      ordered_extraction_list (body, photos, masks);
      g_assert_cmpuint (photos->len, ==, masks->len);
      g_array_unref (order_list_ids (body, QUERIES_PER_STEP));
      g_array_unref (stored_checks_decode (body));
    }
  return book != NULL;
}

FUZZ_TARGET ("orders", seed_book, parse_book, 500);

static Handover *ordered;

static void
seed_result (GPtrArray *seeds)
{
  g_autoptr (Extraction) extraction = extraction_new (NULL, NULL);
  g_autoptr (GArray) answer = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GPtrArray) answers = g_ptr_array_new ();

  ordered = order_both ();
  g_array_append_vals (answer, &(Candidate){ 2, 9, 1.5 }, 1);
  while (answers->len < N_ITEMS)
    g_ptr_array_add (answers, answer);
  g_ptr_array_add (seeds, ordered_answers_encode (answers));
  g_ptr_array_add (seeds, ordered_extraction_fulfil (get_input (), extraction, &fuzz_workers, NULL));
}

static gboolean
parse_result (GBytes *input, GError **error)
{
  for (guint i = 0; i < ordered->book->orders->len; i++)
    g_assert_true (order_write_result (ordered->folder, &order_book_at (ordered->book, i)->key, input, NULL));
  return take_features (ordered, error) && take_answers (ordered, error);
}

FUZZ_TARGET ("shard-result", seed_result, parse_result, 200);

/* Each stands where a merge has ordered that kind of work. Extraction is left out, since a changed order
 * could name any file of the machine. */
static const char *const waiting_projects[ORDER_KINDS] = {
  [ORDER_ENCODE] = "encode",
  [ORDER_QUERY] = "query",
  [ORDER_CHECK] = "check",
};

static void
seed_work (GPtrArray *seeds)
{
  for (OrderKind kind = ORDER_ENCODE; kind < ORDER_KINDS; kind++)
    {
      g_autoptr (VisualIndexProject) project = fuzz_project_open (waiting_projects[kind]);
      g_autofree char *book = g_build_filename (waiting_projects[kind], "shards/orders", NULL);

      fuzz_project_add_photos (project);
      for (OrderKind round = ORDER_ENCODE; round <= kind; round++)
        {
          g_autoptr (VisualIndexOrders) orders = visual_index_project_merge (project, NULL, NULL);

          g_assert_cmpuint (visual_index_orders_get_count (orders), >, 0);
          g_assert_true (round == kind || visual_index_orders_run_shard (orders, 0, 1, 1, NULL, NULL));
        }
      g_ptr_array_add (seeds, scratch_read_bytes (fuzz_scratch (), book));
    }
}

/* What a shard does with a book: its terms, and the bodies of its orders. */
static gboolean
parse_work (GBytes *input, GError **error)
{
  fuzz_file ("shards/orders", input);

  g_autoptr (OrderBook) book = order_book_load (fuzz_path ("shards"), error);
  if (book == NULL || waiting_projects[book->kind] == NULL)
    return book != NULL;

  g_autoptr (ShardWork) work = shard_work_open (fuzz_path (waiting_projects[book->kind]), book, error);
  for (guint i = 0; work != NULL && i < book->orders->len; i++)
    {
      g_autoptr (GBytes) result =
          shard_work_fulfil (work, order_book_at (book, i)->body, &fuzz_workers, error);

      if (result == NULL)
        return FALSE;
    }
  return work != NULL;
}

FUZZ_TARGET ("shard-work", seed_work, parse_work, 200);
