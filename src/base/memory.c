#include "base/memory.h"

#include "base/cgroup.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>

/* The rest is for what grows with the collection, and for the host. */
#define BUDGET_SHARE 4
/* More would make no stage faster. */
#define LARGEST_BUDGET ((gsize) 640 << 20)

static guint64
read_meminfo (const char *root, const char *field)
{
  g_autofree char *path = g_build_filename (root, "proc/meminfo", NULL);
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, field) : NULL;

  return found != NULL ? g_ascii_strtoull (found + strlen (field), NULL, 10) * 1024 : G_MAXUINT64;
}

guint64
resource_limit (int resource)
{
  struct rlimit limit;

  return getrlimit (resource, &limit) == 0 ? limit.rlim_cur : G_MAXUINT64;
}

guint64
memory_limit (const char *root)
{
  const guint64 limits[] = { read_meminfo (root, "MemTotal:"), cgroup_memory (root),
                             resource_limit (RLIMIT_AS), resource_limit (RLIMIT_DATA) };

  return MIN (MIN (limits[0], limits[1]), MIN (limits[2], limits[3]));
}

guint64
memory_available (const char *root)
{
  return read_meminfo (root, "MemAvailable:");
}

gsize
memory_budget (void)
{
  static atomic_size_t budget; /* found once, since it costs a dozen files */

  if (budget == 0)
    {
      guint64 share = memory_limit ("/") / BUDGET_SHARE;

      budget = MIN (share, LARGEST_BUDGET);
    }
  return budget;
}
