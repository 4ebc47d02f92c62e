#include "base/cgroup.h"

#include <string.h>

#define NO_LIMIT G_MAXUINT64

/* Reads one group's limit from its folder. */
typedef guint64 (*LimitFunc) (const char *folder);

static char *
read_text (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? text : g_strdup ("");
}

static gboolean
list_has (const char *list, const char *item)
{
  g_auto (GStrv) items = g_strsplit (list, ",", -1);

  return g_strv_contains ((const char *const *) items, item);
}

/* The process's group: in version 1 if that has `controller`, else in version 2. */
static char *
find_group (const char *root, const char *controller, gboolean *unified)
{
  g_autofree char *text = read_text (root, "proc/self/cgroup");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  char *group = NULL;

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);

      if (g_strv_length (fields) < 3 || (*fields[1] != '\0' && !list_has (fields[1], controller)))
        continue;
      g_free (group);
      group = g_strdup (fields[2]);
      *unified = *fields[1] == '\0';
      if (!*unified)
        break;
    }
  return group;
}

/* `line` of mountinfo is "ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS". In a container ROOT is the
 * container's own group, and the groups above it cannot be seen. */
static guint64
limit_in_mount (const char *root, const char *line, const char *controller, const char *group, LimitFunc read)
{
  const char *dash = strstr (line, controller != NULL ? " - cgroup " : " - cgroup2 ");

  if (dash == NULL || (controller != NULL && !list_has (strrchr (dash, ' ') + 1, controller)))
    return NO_LIMIT;

  g_auto (GStrv) fields = g_strsplit (line, " ", 6);
  /* The kernel writes a backslash as \134, so a path that ends in one is not the kernel's. */
  if (g_strv_length (fields) < 6 || g_str_has_suffix (fields[3], "\\") || g_str_has_suffix (fields[4], "\\"))
    return NO_LIMIT;

  g_autofree char *top = g_strcompress (fields[3]);
  g_autofree char *point = g_strcompress (fields[4]);
  g_auto (GStrv) names = g_strsplit (g_str_has_prefix (group, top) ? group + strlen (top) : "", "/", -1);
  g_autoptr (GString) folder = g_string_new (root);
  guint64 limit = read (g_string_append (folder, point)->str);

  for (char **name = names; *name != NULL; name++)
    if (**name != '\0')
      {
        g_string_append_printf (folder, "/%s", *name);
        guint64 here = read (folder->str);
        limit = MIN (limit, here);
      }
  return limit;
}

static guint64
tightest_limit (const char *root, const char *controller, LimitFunc read_v1, LimitFunc read_v2)
{
  gboolean unified = FALSE;
  g_autofree char *group = find_group (root, controller, &unified);
  g_autofree char *mounts = read_text (root, "proc/self/mountinfo");
  g_auto (GStrv) lines = g_strsplit (mounts, "\n", -1);
  guint64 limit = NO_LIMIT;

  for (char **line = lines; group != NULL && *line != NULL; line++)
    {
      guint64 here =
          limit_in_mount (root, *line, unified ? NULL : controller, group, unified ? read_v2 : read_v1);
      limit = MIN (limit, here);
    }
  return limit;
}

/* No limit is spelled "max" or "-1". */
static guint64
parse_limit (const char *text)
{
  return text != NULL && g_ascii_isdigit (*text) ? g_ascii_strtoull (text, NULL, 10) : NO_LIMIT;
}

static guint64
read_limit (const char *folder, const char *name)
{
  g_autofree char *text = read_text (folder, name);

  return parse_limit (text);
}

static guint64
cores_of (guint64 quota, guint64 period)
{
  return quota == NO_LIMIT || period == NO_LIMIT || period == 0 ? NO_LIMIT : (quota + period - 1) / period;
}

static guint64
cores_v1 (const char *folder)
{
  return cores_of (read_limit (folder, "cpu.cfs_quota_us"), read_limit (folder, "cpu.cfs_period_us"));
}

static guint64
cores_v2 (const char *folder)
{
  g_autofree char *text = read_text (folder, "cpu.max");
  const char *space = strchr (text, ' ');

  return cores_of (parse_limit (text), parse_limit (space != NULL ? space + 1 : NULL));
}

guint
cgroup_cores (const char *root)
{
  guint64 cores = tightest_limit (root, "cpu", cores_v1, cores_v2);

  return (guint) CLAMP (cores, 1, G_MAXUINT);
}

static guint64
memory_v1 (const char *folder)
{
  return read_limit (folder, "memory.limit_in_bytes");
}

/* Above memory.high the kernel stalls the process, which serves a user no better than the kill at .max. */
static guint64
memory_v2 (const char *folder)
{
  guint64 max = read_limit (folder, "memory.max");
  guint64 high = read_limit (folder, "memory.high");

  return MIN (max, high);
}

guint64
cgroup_memory (const char *root)
{
  return tightest_limit (root, "memory", memory_v1, memory_v2);
}

/* These files list only the devices that have a limit. */
static gboolean
lists_a_device (const char *folder, const char *name)
{
  return read_limit (folder, name) != NO_LIMIT;
}

static guint64
io_v1 (const char *folder)
{
  gboolean throttled = lists_a_device (folder, "blkio.throttle.read_bps_device")
                       || lists_a_device (folder, "blkio.throttle.write_bps_device")
                       || lists_a_device (folder, "blkio.throttle.read_iops_device")
                       || lists_a_device (folder, "blkio.throttle.write_iops_device");

  return throttled ? 0 : NO_LIMIT;
}

static guint64
io_v2 (const char *folder)
{
  return lists_a_device (folder, "io.max") ? 0 : NO_LIMIT;
}

gboolean
cgroup_throttles_io (const char *root)
{
  return tightest_limit (root, "blkio", io_v1, io_v2) != NO_LIMIT;
}
