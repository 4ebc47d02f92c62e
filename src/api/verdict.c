#include "api/verdict.h"

#include "api/result-private.h"
#include "base/fail.h"
#include "graph/verdict/wording.h"

G_STATIC_ASSERT ((int) OUTLOOK_AT_RISK == VISUAL_INDEX_OUTLOOK_AT_RISK
                 && (int) OUTLOOK_BROKEN == VISUAL_INDEX_OUTLOOK_BROKEN);

/**
 * VisualIndexVerdict:
 *
 * Whether a result's photos will give one model, what stands in the way, and what to shoot again. Its texts
 * are those of the terminal, and plain text. It never changes, and may be used from any thread.
 */
struct _VisualIndexVerdict
{
  GObject parent;
  ViewGraph *graph; /* with a verdict */
};

G_DEFINE_FINAL_TYPE (VisualIndexVerdict, visual_index_verdict, G_TYPE_OBJECT)

static void
visual_index_verdict_finalize (GObject *object)
{
  view_graph_unref (VISUAL_INDEX_VERDICT (object)->graph);
  G_OBJECT_CLASS (visual_index_verdict_parent_class)->finalize (object);
}

static void
visual_index_verdict_class_init (VisualIndexVerdictClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = visual_index_verdict_finalize;
}

static void
visual_index_verdict_init (VisualIndexVerdict *self)
{
  g_autoptr (PhotoTable) none = photo_table_new ();

  self->graph = view_graph_new (none);
  view_graph_select_pairs (self->graph, planner_new (NULL, 0, &(PlanOptions){ .k = 1 }));
}

/**
 * visual_index_result_get_verdict:
 * @self: a project's result
 * @error: a place for the error
 *
 * Returns: (transfer full): the verdict, which the run has already reached
 */
VisualIndexVerdict *
visual_index_result_get_verdict (VisualIndexResult *self, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_RESULT (self), NULL);

  if (self->graph->verdict == NULL)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A query's result has no verdict");

  VisualIndexVerdict *verdict = g_object_new (VISUAL_INDEX_TYPE_VERDICT, NULL);
  view_graph_unref (verdict->graph);
  verdict->graph = view_graph_ref (self->graph);
  return verdict;
}

/**
 * visual_index_verdict_get_outlook:
 * @self: a verdict
 *
 * Returns: whether the photos will give one model
 */
VisualIndexOutlook
visual_index_verdict_get_outlook (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), VISUAL_INDEX_OUTLOOK_BROKEN);
  return (VisualIndexOutlook) self->graph->verdict->outlook;
}

/**
 * visual_index_verdict_get_headline:
 * @self: a verdict
 *
 * Returns: (transfer full): the outlook and its cause, in one sentence
 */
char *
visual_index_verdict_get_headline (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);
  return verdict_headline (self->graph->verdict);
}

/**
 * visual_index_verdict_describe:
 * @self: a verdict
 *
 * Returns: (transfer full) (array zero-terminated=1): the lines that the command line prints: the first few
 * findings of each topic with its advice, and last the headline
 */
char **
visual_index_verdict_describe (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);
  return verdict_describe (self->graph->verdict);
}

/**
 * visual_index_verdict_list_topics:
 * @self: a verdict
 *
 * Returns: (transfer container) (element-type VisualIndexTopic): every kind of finding, also those with none
 */
GPtrArray *
visual_index_verdict_list_topics (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);

  const Verdict *verdict = self->graph->verdict;
  GPtrArray *topics = g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_topic_free);
  for (Topic topic = 0; topic < N_TOPICS; topic++)
    {
      const TopicWords *words = &topic_words[topic];
      VisualIndexTopic described = {
        .kind = words->kind,
        .title = words->title,
        .summary = topic_summary (verdict, topic),
        .help = words->help,
        .advice = topic_advice (verdict, topic),
        .count = verdict->findings[topic]->len,
        .is_warning = verdict_warns_of (verdict, topic),
      };

      g_ptr_array_add (topics, g_memdup2 (&described, sizeof described));
    }
  return topics;
}

static VisualIndexFinding *
describe_finding (const Verdict *verdict, Topic topic, guint position)
{
  const Finding *finding = verdict_finding (verdict, topic, position);
  const Position *corners = topic == TOPIC_GAP ? (const Position *) finding->outline->data : NULL;
  guint n_corners = topic == TOPIC_GAP ? finding->outline->len : 0;
  Place *places = g_new (Place, n_corners);

  for (guint i = 0; i < n_corners; i++)
    places[i] = map_place (&verdict->map, corners[i]);

  VisualIndexFinding described = {
    .kind = topic_words[topic].kind,
    .label = finding_label (verdict, topic, position),
    .detail = finding_detail (verdict, topic, position),
    .size = finding->size,
    .evidence = finding->evidence,
    .latitude = topic == TOPIC_GAP ? finding->centre.latitude : NAN,
    .longitude = topic == TOPIC_GAP ? finding->centre.longitude : NAN,
    .length = finding->length,
    .width = finding->width,
    .photos = g_bytes_new (finding->photos->data, finding->photos->len * sizeof (guint32)),
    .outline = g_bytes_new (corners, n_corners * sizeof *corners),
    .places = g_bytes_new_take (places, n_corners * sizeof *places),
  };
  return g_memdup2 (&described, sizeof described);
}

/**
 * visual_index_verdict_list_findings:
 * @self: a verdict
 * @kind: (nullable): that of a topic, such as "gap", or `NULL` for all
 * @error: a place for the error
 *
 * Returns: (transfer container) (element-type VisualIndexFinding): the findings, with each topic's gravest
 * first
 */
GPtrArray *
visual_index_verdict_list_findings (VisualIndexVerdict *self, const char *kind, GError **error)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);

  const Verdict *verdict = self->graph->verdict;
  g_autoptr (GPtrArray) findings =
      g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_finding_free);
  gboolean is_known = FALSE;
  for (Topic topic = 0; topic < N_TOPICS; topic++)
    if (kind == NULL || g_str_equal (kind, topic_words[topic].kind))
      {
        is_known = TRUE;
        for (guint i = 0; i < verdict->findings[topic]->len; i++)
          g_ptr_array_add (findings, describe_finding (verdict, topic, i));
      }
  if (!is_known)
    return FAIL_NULL (error, INVALID_ARGUMENT, "A verdict has no findings of the kind “%s”", kind);
  return g_steal_pointer (&findings);
}

/**
 * visual_index_verdict_get_seen_by:
 * @self: a verdict
 *
 * Returns: (transfer full): for each photo a byte that says how many others see its middle;
 * nothing if the pairs were not verified, or lie only between scan sets
 */
GBytes *
visual_index_verdict_get_seen_by (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);

  const Verdict *verdict = self->graph->verdict;
  return g_bytes_new (verdict->seen_by, verdict->seen_by != NULL ? verdict->n_photos : 0);
}

/**
 * visual_index_verdict_list_overlap_maps:
 * @self: a verdict
 *
 * Returns: (transfer container) (element-type VisualIndexOverlapMap): one for each site that was surveyed
 * from above, with GPS
 */
GPtrArray *
visual_index_verdict_list_overlap_maps (VisualIndexVerdict *self)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_VERDICT (self), NULL);

  const Verdict *verdict = self->graph->verdict;
  GPtrArray *maps = g_ptr_array_new_with_free_func ((GDestroyNotify) visual_index_overlap_map_free);
  for (guint i = 0; i < verdict->overlap_maps->len; i++)
    {
      const OverlapMap *map = &g_array_index (verdict->overlap_maps, OverlapMap, i);
      Place from = map_place (&verdict->map, map->north_west),
            to = map_place (&verdict->map, map->south_east);
      GBytes *counts = g_bytes_new (map->counts, (gsize) map->columns * map->rows);
      VisualIndexOverlapMap described = { from.x, from.y, to.x, to.y, map->columns, map->rows, counts };

      g_ptr_array_add (maps, g_memdup2 (&described, sizeof described));
    }
  return maps;
}
