#include "store/asset-writer.h"

#include "base/paced-write.h"

/* Bytes written between looks at the cancellable, and between requests to start writing them to disk. */
#define WRITE_CHUNK (1 << 20)

struct _AssetWriter
{
  GOutputStream parent;
  Assets *assets;
  char *temporary; /* NULL once that name is gone */
  GOutputStream *file;
  Hasher *hasher;
  guint64 size;
  guint64 flushed;
  gboolean durable;
};

G_DEFINE_FINAL_TYPE (AssetWriter, asset_writer, G_TYPE_OUTPUT_STREAM)

static gboolean
keep_disk_close_behind (AssetWriter *self, GError **error)
{
  if (self->size - self->flushed < WRITE_CHUNK)
    return TRUE;
  self->flushed = self->size;
  return pace_disk (self->file, error);
}

static gssize
asset_writer_write (GOutputStream *stream, const void *data, gsize size, GCancellable *cancellable,
                    GError **error)
{
  AssetWriter *self = ASSET_WRITER (stream);
  FileOps *ops = assets_get_ops (self->assets);

  size = MIN (size, WRITE_CHUNK);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  self->size += size;
  if (!ops->write (ops, self->file, data, size, error) || !keep_disk_close_behind (self, error))
    {
      g_autofree char *shown = g_filename_display_name (assets_get_folder (self->assets));

      g_prefix_error (error, "In %s: ", shown);
      return -1;
    }
  hasher_add (self->hasher, data, size);
  return (gssize) size;
}

static void
remove_temporary (AssetWriter *self)
{
  FileOps *ops = assets_get_ops (self->assets);

  /* If this fails, a later sweep removes the file. */
  if (self->temporary != NULL)
    ops->remove (ops, self->temporary, NULL);
  g_clear_pointer (&self->temporary, g_free);
}

static void
asset_writer_finalize (GObject *object)
{
  AssetWriter *self = ASSET_WRITER (object);

  g_clear_object (&self->file);
  remove_temporary (self);
  hasher_free (self->hasher);
  G_OBJECT_CLASS (asset_writer_parent_class)->finalize (object);
}

static void
asset_writer_class_init (AssetWriterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = asset_writer_finalize;
  G_OUTPUT_STREAM_CLASS (klass)->write_fn = asset_writer_write;
}

static void
asset_writer_init (AssetWriter *self)
{
  self->hasher = hasher_new ();
  self->durable = TRUE;
}

AssetWriter *
asset_writer_new (Assets *assets, GError **error)
{
  g_autoptr (AssetWriter) self = g_object_new (ASSET_TYPE_WRITER, NULL);
  g_autofree char *unique = g_uuid_string_random ();
  g_autofree char *path = g_strconcat (assets_get_folder (assets), "/" ASSET_TEMPORARY_PREFIX, unique, NULL);
  FileOps *ops = assets_get_ops (assets);

  self->assets = assets;
  if (!file_ops_make_folders (ops, assets_get_folder (assets), &self->durable, error))
    return NULL;
  self->file = ops->create (ops, path, error);
  if (self->file == NULL)
    return NULL;
  self->temporary = g_steal_pointer (&path);
  return g_steal_pointer (&self);
}

static gboolean
give_name (AssetWriter *self, const Asset *asset, const char *path, GCancellable *cancellable, GError **error)
{
  FileOps *ops = assets_get_ops (self->assets);
  g_autoptr (GError) link_error = NULL;

  if (ops->link (ops, self->temporary, path, &link_error)
      || (g_error_matches (link_error, G_IO_ERROR, G_IO_ERROR_EXISTS)
          && assets_verify (self->assets, asset, cancellable, NULL)))
    return TRUE;

  /* There are no hard links here, or the file of that name is damaged. Replacing it is harmless, since a
   * sound one holds the same bytes. */
  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || !ops->rename (ops, self->temporary, path, error))
    return FALSE;
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}

gboolean
asset_writer_publish (AssetWriter *self, AssetKind kind, Asset *asset, GCancellable *cancellable,
                      GError **error)
{
  FileOps *ops = assets_get_ops (self->assets);

  *asset = (Asset){ kind, hasher_finish (self->hasher), self->size, self->durable };

  g_autofree char *path = assets_path (self->assets, asset);
  g_autofree char *folder = g_path_get_dirname (path);
  if (g_cancellable_set_error_if_cancelled (cancellable, error)
      || !ops->sync_and_close (ops, self->file, error)
      || !file_ops_make_folders (ops, folder, &asset->durable, error)
      || !give_name (self, asset, path, cancellable, error))
    return FALSE;
  remove_temporary (self);
  if (!ops->sync_folder (ops, folder, NULL))
    asset->durable = FALSE;
  return TRUE;
}

gboolean
assets_publish (Assets *assets, AssetKind kind, GBytes *bytes, Asset *asset, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (AssetWriter) writer = asset_writer_new (assets, error);
  gsize size;
  gconstpointer data = g_bytes_get_data (bytes, &size);

  return writer != NULL
         && g_output_stream_write_all (G_OUTPUT_STREAM (writer), data, size, NULL, cancellable, error)
         && asset_writer_publish (writer, kind, asset, cancellable, error);
}
