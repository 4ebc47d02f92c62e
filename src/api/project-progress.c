/* How a caller follows a project's run: by asking, by a function, or by a signal. */
#include "api/project-private.h"

/* More often than the eye can follow would only cost a script time. */
#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  VisualIndexProject *project;
  Progress progress;
} Announcement;

static guint progress_signal;

void
project_set_progress (const Progress *progress, gpointer project)
{
  VisualIndexProject *self = project;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->progress_mutex);

  self->progress = *progress;
  if (self->progress_func != NULL)
    self->progress_func (progress->phase, progress->done, progress->total, self->progress_data);
}

/**
 * visual_index_project_watch_progress: (skip)
 * @self: a project
 * @func: (nullable): called after each step, and within those that can tell, on any of the step's threads. It
 *   must not use the project
 * @data: what @func is given
 *
 * Sets the one function that hears of progress as it is made.
 */
void
visual_index_project_watch_progress (VisualIndexProject *self, VisualIndexProgressFunc func, gpointer data)
{
  g_return_if_fail (VISUAL_INDEX_IS_PROJECT (self));

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->progress_mutex);
  self->progress_func = func;
  self->progress_data = data;
}

/**
 * visual_index_project_get_progress:
 * @self: a project
 * @done: (out) (optional): how much of the phase is done
 * @total: (out) (optional): how much there is, as far as is known
 *
 * Tells where the work stands. It does not wait for a step that another thread is taking.
 *
 * Returns: the phase, such as "Extracting features"
 */
const char *
visual_index_project_get_progress (VisualIndexProject *self, guint64 *done, guint64 *total)
{
  g_return_val_if_fail (VISUAL_INDEX_IS_PROJECT (self), NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->progress_mutex);
  if (done != NULL)
    *done = self->progress.done;
  if (total != NULL)
    *total = self->progress.total;
  return self->progress.phase;
}

void
project_declare_progress_signal (void)
{
  /**
   * VisualIndexProject::progress:
   * @self: the project
   * @phase: what it is doing, such as "Extracting features"
   * @done: how much of the phase is done
   * @total: how much there is, as far as is known
   *
   * Emitted while [method@Project.run] or [method@Project.find_pairs] works: for each phase, and at most 20
   * times a second within one. A blocking call emits it on the calling thread, and an asynchronous call on
   * the caller's main context.
   */
  progress_signal = g_signal_new ("progress", VISUAL_INDEX_TYPE_PROJECT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_UINT64, G_TYPE_UINT64);
}

static gboolean
emit (gpointer data)
{
  const Announcement *announcement = data;
  const Progress *progress = &announcement->progress;

  g_signal_emit (announcement->project, progress_signal, 0, progress->phase, progress->done, progress->total);
  return G_SOURCE_REMOVE;
}

static void
announcement_free (gpointer data)
{
  g_object_unref (((Announcement *) data)->project);
  g_free (data);
}

void
project_announce_progress (VisualIndexProject *self, Announcer *announcer, gboolean is_last)
{
  Announcement announcement = { self };
  Progress *progress = &announcement.progress;
  gint64 now = g_get_monotonic_time ();

  progress->phase = visual_index_project_get_progress (self, &progress->done, &progress->total);
  if (!is_last && g_strcmp0 (progress->phase, announcer->phase) == 0
      && now - announcer->time < PROGRESS_INTERVAL)
    return;
  announcer->phase = progress->phase;
  announcer->time = now;

  if (announcer->context == NULL)
    {
      emit (&announcement);
      return;
    }

  /* At the priority of the call's own callback, and so before it. */
  g_autoptr (GSource) source = g_idle_source_new ();
  g_object_ref (self);
  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_callback (source, emit, g_memdup2 (&announcement, sizeof announcement), announcement_free);
  g_source_attach (source, announcer->context);
}
