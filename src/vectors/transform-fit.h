/* Learns the head of a transform, in short steps. */
#pragma once

#include "vectors/transform.h"

/* Of more values than this, a sample is used, as vectors_sample() draws it with the seed 0. */
#define FITTING_MOST_VALUES (1 << 24)

typedef struct Fitting Fitting;

/* From plain vectors the head turns them onto their principal axes. With `matches`, whose row i shows what
 * row i of `vectors` shows, it is then trained through the normalization. `matches` may have no rows. The
 * transform and both arrays must outlive the fitting. */
Fitting *fitting_new (Transform *transform, Vectors vectors, Vectors matches, GError **error);
void fitting_free (Fitting *fitting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Fitting, fitting_free)

guint fitting_steps_left (const Fitting *fitting);
/* The last step gives the transform its head. A cancelled step can be taken again. */
gboolean fitting_step (Fitting *fitting, GCancellable *cancellable, GError **error);
