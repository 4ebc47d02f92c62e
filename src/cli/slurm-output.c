#include "cli/slurm-output.h"

#include <string.h>

guint64
slurm_parse_job (const char *output)
{
  g_autofree char *text = g_strstrip (g_strdup (output));
  /* A site's wrapper may say more before the id. */
  const char *last_line = strrchr (text, '\n');

  return g_ascii_strtoull (last_line != NULL ? last_line + 1 : text, NULL, 10);
}

GArray *
slurm_parse_queue (const char *output)
{
  GArray *tasks = g_array_new (FALSE, FALSE, sizeof (SlurmTask));
  g_auto (GStrv) lines = g_strsplit (output, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, "|", 4);
      guint64 job, shard;

      if (g_strv_length (fields) < 4
          || !g_ascii_string_to_unsigned (fields[0], 10, 1, G_MAXUINT64, &job, NULL))
        continue;

      SlurmTask task = { job, g_ascii_string_to_unsigned (fields[1], 10, 0, G_MAXINT, &shard, NULL)
                                  ? (int) shard
                                  : -1 };
      g_strlcpy (task.state, fields[2], sizeof task.state);
      g_strlcpy (task.reason, g_str_equal (fields[3], "None") ? "just queued" : fields[3],
                 sizeof task.reason);
      g_array_append_val (tasks, task);
    }
  return tasks;
}

gboolean
slurm_task_has_ended (const SlurmTask *task)
{
  static const char *const ends[] = { "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                      "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED",  "TIMEOUT",
                                      NULL };

  return g_strv_contains (ends, task->state);
}
