#include "pipeline/view-graph.h"

#include "base/fail.h"
#include "graph/components.h"
#include "graph/ranking.h"
#include "graph/selector.h"
#include "graph/verdict.h"
#include "inputs/file-kind.h"
#include "pipeline/indexed-project.h"

#define OUTSIDE G_MAXUINT32

ViewGraph *
view_graph_new (PhotoTable *table)
{
  ViewGraph *graph = g_atomic_rc_box_new0 (ViewGraph);

  graph->infos = g_array_new (FALSE, FALSE, sizeof (PhotoInfo));
  graph->photos = g_ptr_array_new ();
  graph->pairs = g_array_new (FALSE, FALSE, sizeof (ListedPair));
  graph->ranking = g_array_ref (graph->pairs);
  graph->needed = g_ptr_array_new_with_free_func (g_free);
  graph->table = photo_table_ref (table);
  graph->view_ids = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint i = 0; i < table->photos->len; i++)
    {
      Photo *photo = photo_table_at (table, i);
      PhotoInfo info = { photo->name,
                         photo->set,
                         photo->scan_set,
                         photo->capture.time,
                         photo->capture.latitude,
                         photo->capture.longitude,
                         name_has_rare_format (photo->name),
                         photo->capture.quality };
      guint32 view_id = photo->foreign_id;

      if (photo->skip_reason != NULL)
        continue;
      g_array_append_val (graph->infos, info);
      g_ptr_array_add (graph->photos, photo);
      if (view_id == photo->foreign_id)
        g_array_append_val (graph->view_ids, view_id);
    }
  if (graph->view_ids->len < graph->infos->len)
    g_clear_pointer (&graph->view_ids, g_array_unref);
  return graph;
}

/* It takes the selection. */
static void
set_selection (ViewGraph *graph, Selection *selection)
{
  g_array_unref (graph->pairs);
  g_clear_pointer (&graph->ranking, g_array_unref);
  graph->selection = selection;
  graph->pairs = g_array_ref (selection->pairs);
  graph->verdict = verdict_new ((const PhotoInfo *) graph->infos->data, graph->infos->len, selection);
}

void
view_graph_select_pairs (ViewGraph *graph, Planner *planner)
{
  Selection *selection = planner_select (planner);

  planner_forget_overlaps (planner);
  graph->planner = planner;
  set_selection (graph, selection);
}

void
view_graph_set_ranking (ViewGraph *graph, GArray *ranking)
{
  g_array_unref (graph->pairs);
  g_array_unref (graph->ranking);
  graph->ranking = ranking;
  graph->pairs = g_array_ref (ranking);
}

/* Of ListedPair: each photo's best by appearance. */
static const GArray *
get_ranking (ViewGraph *graph)
{
  if (g_once_init_enter (&graph->ranking))
    {
      GArray *ranking = planner_rank (graph->planner);

      g_clear_pointer (&graph->planner, planner_free);
      g_once_init_leave (&graph->ranking, ranking);
    }
  return graph->ranking;
}

ViewGraph *
view_graph_ref (ViewGraph *graph)
{
  return g_atomic_rc_box_acquire (graph);
}

static void
view_graph_clear (gpointer data)
{
  ViewGraph *graph = data;

  g_clear_pointer (&graph->verdict, verdict_free);
  g_clear_pointer (&graph->selection, selection_free);
  g_clear_pointer (&graph->view_ids, g_array_unref);
  photo_table_unref (graph->table);
  g_clear_pointer (&graph->planner, planner_free);
  g_clear_pointer (&graph->ranking, g_array_unref);
  g_array_unref (graph->pairs);
  g_array_unref (graph->infos);
  g_ptr_array_unref (graph->photos);
  g_ptr_array_unref (graph->needed);
  g_strfreev (graph->warnings);
  g_free (graph->title);
  g_free (graph->project_folder);
}

void
view_graph_unref (ViewGraph *graph)
{
  g_atomic_rc_box_release_full (graph, view_graph_clear);
}

PairList
view_graph_list (ViewGraph *graph, const char *format)
{
  gboolean is_ranked = graph->selection == NULL || g_strcmp0 (format, "ranked") == 0;
  const GArray *pairs = is_ranked ? get_ranking (graph) : graph->pairs;

  return (PairList){
    .photos = (const PhotoInfo *) graph->infos->data,
    .n_photos = graph->infos->len,
    .view_ids = graph->view_ids != NULL ? (const guint32 *) graph->view_ids->data : NULL,
    .pairs = (const ListedPair *) pairs->data,
    .n_pairs = pairs->len,
    .ranked = is_ranked,
    .selection = graph->selection,
    .verdict = graph->verdict,
  };
}

/* The pairs with both photos inside, by their new `positions`. */
static GArray *
keep_pairs (const GArray *pairs, const guint32 *positions)
{
  GArray *kept = g_array_new (FALSE, FALSE, sizeof (ListedPair));

  for (guint i = 0; i < pairs->len; i++)
    {
      ListedPair pair = g_array_index (pairs, ListedPair, i);

      pair.first = positions[pair.first];
      pair.second = positions[pair.second];
      if (pair.first != OUTSIDE && pair.second != OUTSIDE)
        g_array_append_val (kept, pair);
    }
  return kept;
}

static Selection *
keep_selection (ViewGraph *whole, const guint32 *positions, const GArray *infos)
{
  Selection *selection = g_new0 (Selection, 1);
  g_autofree guint32 *joined = components_new (infos->len);

  selection->pairs = keep_pairs (whole->pairs, positions);
  selection->dropped = keep_pairs (whole->selection->dropped, positions);
  selection->scope = whole->selection->scope;
  selection->copy_of = g_new (guint32, infos->len);
  for (guint i = 0; i < whole->infos->len; i++)
    if (positions[i] != OUTSIDE)
      {
        guint32 original = positions[whole->selection->copy_of[i]];

        selection->copy_of[positions[i]] = original != OUTSIDE ? original : positions[i];
      }
  for (guint i = 0; i < selection->pairs->len; i++)
    {
      const ListedPair *pair = &g_array_index (selection->pairs, ListedPair, i);

      if (pair->reason != REASON_GUESS)
        components_join (joined, pair->first, pair->second);
    }
  selection_count_groups (selection, joined, (const PhotoInfo *) infos->data, infos->len);
  return selection;
}

ViewGraph *
view_graph_narrow (ViewGraph *graph, guint group, GError **error)
{
  if (group == 0)
    return view_graph_ref (graph);
  if (group > graph->selection->n_groups)
    return FAIL_NULL (error, NOT_FOUND, "There is no group %u among %u", group, graph->selection->n_groups);

  g_autoptr (PhotoTable) table = photo_table_new ();
  g_autofree guint32 *positions = g_new (guint32, graph->photos->len);
  for (guint i = 0; i < graph->photos->len; i++)
    {
      positions[i] = graph->selection->group[i] == group - 1 ? table->photos->len : OUTSIDE;
      if (positions[i] != OUTSIDE)
        photo_table_add (table, graph->photos->pdata[i]);
    }

  table->descriptor_type = graph->table->descriptor_type;
  table->fingerprint = graph->table->fingerprint;

  ViewGraph *part = view_graph_new (table);
  set_selection (part, keep_selection (graph, positions, part->infos));
  part->ranking = keep_pairs (get_ranking (graph), positions);
  part->title = g_strdup_printf ("%s, group %u", graph->title, group);
  part->project_folder = g_strdup (graph->project_folder);
  part->index_key = graph->index_key;
  g_ptr_array_unref (part->needed);
  part->needed = g_ptr_array_ref (graph->needed);
  return part;
}

GArray *
view_graph_match (const ViewGraph *graph, guint first, guint second, FeatureSet **a, FeatureSet **b,
                  GError **error)
{
  if (graph->selection == NULL)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A query's result has its matches only as rows of keypoints");

  g_autoptr (Store) store = store_open (graph->project_folder, STORE_EXISTING, file_ops_default (), error);
  g_autoptr (Verifier) verifier =
      store != NULL ? verifier_load_by_key (store, &graph->index_key, error) : NULL;
  *a = verifier != NULL ? stored_set_load (store, ((const Photo *) graph->photos->pdata[first])->set, error)
                        : NULL;
  *b =
      *a != NULL ? stored_set_load (store, ((const Photo *) graph->photos->pdata[second])->set, error) : NULL;
  if (*b != NULL)
    return verifier_match (verifier, *a, *b);
  store_add_advice (graph->project_folder, error);
  return NULL;
}

GBytes *
view_graph_locate_matches (const ViewGraph *graph, guint first, guint second, GError **error)
{
  g_autoptr (FeatureSet) a = NULL;
  g_autoptr (FeatureSet) b = NULL;
  g_autoptr (GArray) matches = view_graph_match (graph, first, second, &a, &b, error);

  if (matches == NULL)
    return NULL;

  float (*points)[4] = g_malloc_n (matches->len, sizeof *points);
  for (guint i = 0; i < matches->len; i++)
    {
      const Keypoint *from = &a->keypoints[g_array_index (matches, FeatureMatch, i).first];
      const Keypoint *to = &b->keypoints[g_array_index (matches, FeatureMatch, i).second];

      memcpy (points[i], (float[]){ from->x, from->y, to->x, to->y }, sizeof *points);
    }
  return g_bytes_new_take (points, matches->len * sizeof *points);
}
