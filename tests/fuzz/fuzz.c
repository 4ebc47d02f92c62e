#include "fuzz/fuzz.h"

#include <stdio.h>

const Workers fuzz_workers = { 1 };

static Scratch *scratch;

extern const FuzzTarget *const __start_fuzz_targets[];
extern const FuzzTarget *const __stop_fuzz_targets[];

const FuzzTarget *
fuzz_target_at (guint position)
{
  return __start_fuzz_targets + position < __stop_fuzz_targets ? __start_fuzz_targets[position] : NULL;
}

guint64 __wrap_checksum_of (gconstpointer data, gsize size);

guint64
__wrap_checksum_of (gconstpointer data, gsize size)
{
  /* The bytes are still read, so that a sanitizer sees a range that is wrong. */
  g_free (g_memdup2 (data, size));
  return 0;
}

gboolean
fuzz_once (const FuzzTarget *target, const guint8 *data, gsize size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);
  g_autoptr (GError) error = NULL;
  gboolean accepted = target->parse (input, &error);

  if (accepted)
    g_assert_no_error (error);
  else
    g_assert_true (error != NULL && error->message[0] != '\0');
  return accepted;
}

GPtrArray *
fuzz_start (const FuzzTarget *target)
{
  GPtrArray *seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  target->seed (seeds);
  g_assert_cmpuint (seeds->len, >, 0);
  for (guint i = 0; i < seeds->len; i++)
    {
      g_autoptr (GError) error = NULL;

      target->parse (seeds->pdata[i], &error);
      g_assert_no_error (error);
    }
  return seeds;
}

static void
remove_scratch (void)
{
  scratch_free (scratch);
}

Scratch *
fuzz_scratch (void)
{
  if (scratch == NULL)
    {
      scratch = scratch_new ();
      atexit (remove_scratch);
    }
  return scratch;
}

const char *
fuzz_path (const char *name)
{
  /* The scratch folder's own functions would keep a string for each call. */
  g_autofree char *path = g_build_filename (fuzz_scratch ()->folder, name, NULL);

  return g_intern_string (path);
}

const char *
fuzz_file (const char *name, GBytes *bytes)
{
  const char *path = fuzz_path (name);
  Cursor content = cursor_over_bytes (bytes);

  g_autofree char *folder = g_path_get_dirname (path);
  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  /* File systems flush a file that was truncated. */
  unlink (path);
  FILE *file = fopen (path, "wb");
  g_assert_nonnull (file);
  g_assert_cmpuint (fwrite (content.next, 1, content.left, file), ==, content.left);
  g_assert_no_errno (fclose (file));
  return path;
}

GBytes *
fuzz_stream_bytes (GOutputStream *stream)
{
  g_assert_true (g_output_stream_close (stream, NULL, NULL));
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
}

FeatureSet *
fuzz_byte_set (guint view)
{
  FeatureSet *set = feature_set_new (DESCRIPTOR_BYTES, 16, 24);
  Random shared = random_seeded (0);
  Random own = random_seeded (1 + view);

  for (guint i = 0; i < set->count; i++)
    set->keypoints[i] =
        (Keypoint){ random_unit (&shared) / 2 + (float) view / 10, random_unit (&shared), 0.01f };
  for (guint i = 0; i < set->count * set->dimension; i++)
    set->descriptors[i] = random_below (&shared, 240) + random_below (&own, 16);
  return set;
}

void
fuzz_add_text (GPtrArray *seeds, const char *text)
{
  g_ptr_array_add (seeds, g_bytes_new (text, strlen (text)));
}
