/* Undistorts a scene's largest model and its photos, and colours its points. */
#pragma once

#include "base/parallel.h"
#include "pipeline/matched-graph.h"
#include "pipeline/model/scene-folder.h"
#include "store/step.h"

typedef struct Undistortion Undistortion;

/* The arguments must outlive it. It adds sentences for the user to `notes`. */
Undistortion *undistortion_new (SceneFolder *scene, const Settings *settings, const MatchedGraph *matched,
                                GPtrArray *notes);
void undistortion_free (Undistortion *undistortion);

/* The bytes that it holds at its peak. What COLMAP itself takes is not known. */
guint64 undistortion_estimate (const MatchedGraph *matched, guint threads);

/* After a cancellation it can go on, and after another failure it cannot. */
StepResult undistortion_step (Undistortion *undistortion, const Workers *workers, Progress *progress,
                              GError **error);
