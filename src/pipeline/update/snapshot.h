/* An index's model and segments, opened for reading. Later commits do not change it. */
#pragma once

#include "index/method.h"
#include "store/index-state.h"

/* For a set of the default method: the model, its stored form while that is read, and the directories. */
#define SNAPSHOT_MEMORY_PER_SET 1200

typedef struct
{
  const Method *method;
  Model *model;
  SegmentList list;
  /* Private. */
  GPtrArray *readers;
  GArray *members;
  Searcher *searcher;
} Snapshot;

/* The segments from `first` on, of whose members only those in `live` count. It must not outlive `assets`. */
Snapshot *snapshot_open (Assets *assets, const Method *method, const IndexState *state, guint first,
                         const GArray *live, const Workers *workers, GError **error);
void snapshot_free (Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Snapshot, snapshot_free)

/* Makes ready for queries, which the first one otherwise does. */
gboolean snapshot_prepare (Snapshot *snapshot, GError **error);
/* As the method's `query`. One call at a time. */
GPtrArray *snapshot_query (Snapshot *snapshot, SetSource *queries, const QueryOptions *options,
                           const Workers *workers, GError **error);

Model *index_open_model (Assets *assets, const Method *method, const IndexState *state, GError **error);
