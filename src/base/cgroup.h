/* The limits that control groups, version 1 or 2, put on this process. Containers and Slurm set them. */
#pragma once

#include <glib.h>

/* `root` is where /proc and /sys lie: "/" but in tests. The tightest limit of all ancestors counts. */

/* The CPU quota in cores, rounded up, or G_MAXUINT. */
guint cgroup_cores (const char *root);
/* Bytes, or G_MAXUINT64. */
guint64 cgroup_memory (const char *root);
gboolean cgroup_throttles_io (const char *root);
