/* The match stage makes three passes: over the photos for their cameras, over them again for their fine
 * features, and over the pairs. An item is the position of a photo or of a pair in the graph. */
#pragma once

#include "inputs/colmap-camera.h"
#include "pipeline/indexed-project.h"
#include "pipeline/match/originals.h"
#include "pipeline/pass.h"

/* What the passes share. */
typedef struct
{
  Run *run;
  IndexedProject project;
  MatchedGraph *matched;
  Calibration calibration;
  Originals *originals;      /* NULL until a pass needs them */
  struct PairWorker *worker; /* NULL until a pair is matched */
  gsize fine_size;           /* as matcher_new() takes it */
} Matching;

/* As originals_check_photo(), once it has opened them. */
gboolean matching_check_original (Matching *matching, guint photo, GCancellable *cancellable, GError **error);
