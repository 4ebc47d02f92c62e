#include "pipeline/sources.h"

#include "base/bytes.h"
#include "base/project-names.h"

/* Each option's name and then its value, each ended by a zero byte. The copy adds their checksum. */
#define SOURCES_FACT "sources"
#define INPUT_NAME "input"

char *
sources_dup_frames_folder (const Settings *options, const char *project)
{
  if (option_string (options, "frames") != NULL)
    return g_canonicalize_filename (option_string (options, "frames"), NULL);
  return project != NULL ? g_build_filename (project, FRAMES_FOLDER, NULL) : NULL;
}

GPtrArray *
sources_open (const Settings *options, const char *project, DescriptorType type, GCancellable *cancellable,
              GError **error)
{
  g_autofree char *frames = sources_dup_frames_folder (options, project);
  InputRequest request = { type,
                           option_string (options, "masks"),
                           option_string (options, "image-folder"),
                           option_string (options, "names"),
                           cancellable,
                           frames };

  return inputs_open (option_strings (options, "inputs"), &request, error);
}

static void
put_option (GByteArray *out, const char *name, const char *value)
{
  put_bytes (out, name, strlen (name) + 1);
  put_bytes (out, value, strlen (value) + 1);
}

static GBytes *
encode (const Settings *options, GError **error)
{
  static const char *const recorded[] = {
    "method", "masks", "image-folder", "names", "max-features-per-set", "max-bucket-postings",
    "frames", "count"
  };
  g_auto (GStrv) inputs = inputs_resolve (option_strings (options, "inputs"), error);

  if (inputs == NULL)
    return NULL;

  GByteArray *out = g_byte_array_new ();
  for (char **input = inputs; *input != NULL; input++)
    put_option (out, INPUT_NAME, *input);
  for (guint i = 0; i < G_N_ELEMENTS (recorded); i++)
    {
      OptionForm form = settings_find (options, recorded[i])->form;
      g_autofree char *value = NULL;

      /* A project of photos that an earlier version stored is not written to for this. */
      if (g_str_equal (recorded[i], "count") && option_number (options, "count") == 0)
        continue;
      if (form == OPTION_NUMBER)
        value = g_strdup_printf ("%u", option_number (options, recorded[i]));
      else if (option_string (options, recorded[i]) == NULL)
        continue;
      else if (form == OPTION_PATH)
        value = g_canonicalize_filename (option_string (options, recorded[i]), NULL);
      else
        value = g_strdup (option_string (options, recorded[i]));
      put_option (out, recorded[i], value);
    }
  return g_byte_array_free_to_bytes (out);
}

static Settings *
decode (const char *text, gsize size)
{
  Settings *options = stage_create_settings (NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  const char *name = NULL;

  for (gsize start = 0, end = 0; end < size; end++)
    if (text[end] == '\0')
      {
        if (name != NULL && g_str_equal (name, INPUT_NAME))
          g_strv_builder_add (builder, text + start);
        else if (name != NULL)
          settings_set_from_text (options, name, text + start, NULL);
        name = name == NULL ? text + start : NULL;
        start = end + 1;
      }

  g_value_take_boxed (settings_value (options, "inputs"), g_strv_builder_end (builder));
  return options;
}

static Settings *
decode_bytes (GBytes *stored)
{
  return stored != NULL ? decode (g_bytes_get_data (stored, NULL), g_bytes_get_size (stored))
                        : decode ("", 0);
}

static GBytes *
read_replica (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, SOURCES_FILE, NULL);
  g_autofree char *contents = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) || size < sizeof (guint64))
    return NULL;
  size -= sizeof (guint64);
  return checksum_of (contents, size) == load_u64 ((guint8 *) contents + size) ? g_bytes_new (contents, size)
                                                                               : NULL;
}

static gboolean
has_replica (Store *store, GBytes *stored)
{
  g_autoptr (GBytes) replica = read_replica (store->folder);

  return replica != NULL && g_bytes_equal (replica, stored);
}

/* In place and not synced: a torn copy fails its checksum, and is written again. */
static gboolean
write_replica (Store *store, GBytes *stored, GError **error)
{
  FileOps *ops = assets_get_ops (store->assets);
  g_autofree char *path = g_build_filename (store->folder, SOURCES_FILE, NULL);
  g_autoptr (GByteArray) out = g_bytes_unref_to_array (g_bytes_ref (stored));

  put_u64 (out, checksum_of (out->data, out->len));
  ops->remove (ops, path, NULL);

  g_autoptr (GOutputStream) file = ops->create (ops, path, error);
  return file != NULL && ops->write (ops, file, out->data, out->len, error);
}

gboolean
sources_remember (Store *store, const Settings *options, GError **error)
{
  g_autoptr (GBytes) stored = encode (options, error);

  if (stored == NULL || !store_set_fact (store, SOURCES_FACT, stored, error))
    return FALSE;
  /* The run needs no copy, and another process may be writing the same one. */
  if (!has_replica (store, stored))
    write_replica (store, stored, NULL);
  return TRUE;
}

Settings *
sources_load (Store *store, GError **error)
{
  g_autoptr (GBytes) stored = NULL;

  return store_get_fact (store, SOURCES_FACT, &stored, error) ? decode_bytes (stored) : NULL;
}

Settings *
sources_load_replica (const char *folder)
{
  g_autoptr (GBytes) replica = read_replica (folder);

  return replica != NULL ? decode_bytes (replica) : NULL;
}

gboolean
sources_repair_replica (Store *store, gboolean *was_damaged, GError **error)
{
  g_autoptr (GBytes) stored = NULL;
  g_autoptr (GError) failure = NULL;

  if (!store_get_fact (store, SOURCES_FACT, &stored, error))
    return FALSE;
  *was_damaged = stored != NULL && !has_replica (store, stored);
  /* If it exists again, a run is writing it. */
  if (!*was_damaged || write_replica (store, stored, &failure)
      || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_EXISTS))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}
