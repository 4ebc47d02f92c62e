/* Photos and the pairs among them, as the pairs stage or a query leaves them. Photos are known by their
 * position among those that were not skipped. Once it is shared, it never changes. */
#pragma once

#include "geometry/verify.h"
#include "graph/planner.h"
#include "outputs/pair-list.h"
#include "store/photos.h"

typedef struct
{
  PhotoTable *table;
  /* The table's photos that are not skipped: as PhotoInfo, and as pointers to their Photo. */
  GArray *infos;
  GPtrArray *photos;
  GArray *view_ids; /* of guint32; NULL unless every photo has an id in another program */

  Selection *selection; /* NULL for a query */
  Verdict *verdict;     /* likewise */
  GArray *pairs;        /* of ListedPair: the selection's, or a query's ranking */

  char *title;       /* of its report */
  guint n_extracted; /* by the run that made it */
  GStrv warnings;    /* about a query's answers; may be NULL */
  GPtrArray *needed; /* the files that it and its project were made from, which no output may replace */

  /* For finding matches. */
  char *project_folder;
  Digest index_key;

  /* Private. Few callers want a ranking, so the planner waits here until the first does. */
  Planner *planner;
  GArray *ranking;
} ViewGraph;

/* With no pairs yet. */
ViewGraph *view_graph_new (PhotoTable *table);
/* Selects the pairs and reaches the verdict. It takes the planner, which has had its last round. */
void view_graph_select_pairs (ViewGraph *graph, Planner *planner);
/* For a query. It takes the ListedPair. */
void view_graph_set_ranking (ViewGraph *graph, GArray *ranking);
ViewGraph *view_graph_ref (ViewGraph *graph);
void view_graph_unref (ViewGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (ViewGraph, view_graph_unref)

/* As if only one group's photos were there. Groups count from 1, and 0 gives `graph` again. */
ViewGraph *view_graph_narrow (ViewGraph *graph, guint group, GError **error);

/* The photos, and the pairs that `format` is for. With NULL those are the selected ones. */
PairList view_graph_list (ViewGraph *graph, const char *format);

/* The agreeing matches of two photos, as a GArray of FeatureMatch. The caller frees the feature sets, which
 * start as NULL, also on failure.
 */
GArray *view_graph_match (const ViewGraph *graph, guint first, guint second, FeatureSet **a, FeatureSet **b,
                          GError **error);
/* The same as four floats a match, x and y in each upright photo, in units of its longer side. */
GBytes *view_graph_locate_matches (const ViewGraph *graph, guint first, guint second, GError **error);
