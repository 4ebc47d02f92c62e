/* One video on its way to frames. It is scanned, which judges each frame and may write those that are chosen
 * as it goes. Then whichever chosen frames the folder still lacks are fetched. */
#pragma once

#include "base/parallel.h"
#include "inputs/video-record.h"
#include "pipeline/frames/spool.h"
#include "store/step.h"

typedef struct Clip Clip;

/* It takes the record. Under a budget there is a `spool`, which must outlive it. The scan then keeps more
 * frames to choose from, and puts them there. */
Clip *clip_new (VideoRecord *record, Spool *spool, GError **error);
/* What an unfinished scan has found is saved. */
void clip_free (Clip *clip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Clip, clip_free)

/* After a failure other than a cancellation, a clip can only be freed. */
StepResult clip_scan (Clip *clip, const Workers *workers, Progress *progress, GError **error);
/* Of guint32: what the scan has chosen. The caller may remove some before they are fetched. */
GArray *clip_get_chosen (Clip *clip);
StepResult clip_fetch (Clip *clip, const Workers *workers, Progress *progress, GError **error);

const VideoRecord *clip_get_record (const Clip *clip);
/* Whether the last failure was the video's, and its error therefore a cause that names no file. */
gboolean clip_is_unreadable (const Clip *clip);
