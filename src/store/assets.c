#include "store/assets.h"

#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Files kept open between reads: more saves opens, fewer leaves descriptors to the host. */
#define OPEN_FILES 24
#define VERIFY_CHUNK (1 << 18)

typedef struct
{
  Digest digest;
  int fd;
  guint users;
  guint64 last_use;
} OpenFile;

struct Assets
{
  char *folder;
  FileOps *ops;
  int lock_fd;
  GMutex mutex;
  GCond file_released;
  guint n_waiting; /* for that; a broadcast is a system call even when nobody waits */
  OpenFile files[OPEN_FILES];
  guint64 clock;
};

typedef struct
{
  Reader reader;
  Assets *assets;
  Asset asset;
} AssetReader;

static const char *const kind_folders[ASSET_KINDS] = {
  [ASSET_PACK] = "packs",
  [ASSET_MODEL] = "models",
  [ASSET_SEGMENT] = "visual-index",
  [ASSET_BATCH] = "batches",
};

/* Locks of open file descriptions change type atomically, work on NFS, and end with their process. */
static gboolean
set_lock (Assets *assets, int command, short type)
{
  struct flock lock = { .l_type = type, .l_whence = SEEK_SET };

  return TEMP_FAILURE_RETRY (fcntl (assets->lock_fd, command, &lock)) == 0;
}

gboolean
assets_try_own (Assets *assets)
{
  return set_lock (assets, F_OFD_SETLK, F_WRLCK);
}

void
assets_share (Assets *assets)
{
  /* Where locks do not work, nobody can own the files either. */
  set_lock (assets, F_OFD_SETLKW, F_RDLCK);
}

Assets *
assets_open (const char *project, FileOps *ops, GError **error)
{
  g_autofree char *lock_path = g_build_filename (project, "lock", NULL);
  int lock_fd = open (lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

  if (lock_fd < 0 && (errno == EACCES || errno == EROFS))
    lock_fd = open (lock_path, O_RDONLY | O_CLOEXEC);
  if (lock_fd < 0)
    {
      fail_with_errno (error, "open", lock_path);
      return NULL;
    }

  Assets *assets = g_new0 (Assets, 1);
  assets->folder = g_build_filename (project, "assets", NULL);
  assets->ops = ops;
  assets->lock_fd = lock_fd;
  g_mutex_init (&assets->mutex);
  g_cond_init (&assets->file_released);
  for (guint i = 0; i < OPEN_FILES; i++)
    assets->files[i].fd = -1;
  assets_share (assets);
  return assets;
}

static void
close_file (OpenFile *file)
{
  if (file->fd >= 0)
    close (file->fd);
  *file = (OpenFile){ .fd = -1 };
}

static void
close_idle_files (Assets *assets)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&assets->mutex);

  for (guint i = 0; i < OPEN_FILES; i++)
    if (assets->files[i].users == 0)
      close_file (&assets->files[i]);
}

void
assets_free (Assets *assets)
{
  close_idle_files (assets);
  close (assets->lock_fd);
  g_mutex_clear (&assets->mutex);
  g_cond_clear (&assets->file_released);
  g_free (assets->folder);
  g_free (assets);
}

FileOps *
assets_get_ops (Assets *assets)
{
  return assets->ops;
}

const char *
assets_get_folder (Assets *assets)
{
  return assets->folder;
}

char *
assets_path (Assets *assets, const Asset *asset)
{
  char hex[DIGEST_HEX_SIZE];

  digest_to_hex (&asset->digest, hex);
  return g_strdup_printf ("%s/%s/%.2s/%s", assets->folder, kind_folders[asset->kind], hex, hex);
}

gboolean
assets_fail_damaged (Assets *assets, const Asset *asset, const char *how, GError **error)
{
  g_autofree char *path = assets_path (assets, asset);
  g_autofree char *shown = g_filename_display_name (path);

  /* The file may be replaced by a sound one, which an old descriptor would not see. */
  close_idle_files (assets);
  return FAIL (error, CORRUPT, "The project is damaged: %s %s. Run `visual-index check` to mend it", shown,
               how);
}

/* The slot that holds this file, else the idle one that was used longest ago, else NULL. */
static OpenFile *
find_slot (Assets *assets, const Digest *digest)
{
  OpenFile *idle = NULL;

  for (OpenFile *file = assets->files; file < assets->files + OPEN_FILES; file++)
    if (file->fd >= 0 && digest_equal (&file->digest, digest))
      return file;
    else if (file->users == 0 && (idle == NULL || file->last_use < idle->last_use))
      idle = file;
  return idle;
}

static OpenFile *
acquire_file (Assets *assets, const Asset *asset, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&assets->mutex);
  OpenFile *file;

  while ((file = find_slot (assets, &asset->digest)) == NULL)
    {
      assets->n_waiting++;
      g_cond_wait (&assets->file_released, &assets->mutex);
      assets->n_waiting--;
    }
  if (file->fd < 0 || !digest_equal (&file->digest, &asset->digest))
    {
      g_autofree char *path = assets_path (assets, asset);

      close_file (file);
      file->digest = asset->digest;
      file->fd = assets->ops->open (assets->ops, path, error);
      if (file->fd < 0)
        return NULL;
    }
  file->users++;
  file->last_use = ++assets->clock;
  return file;
}

static void
release_file (Assets *assets, OpenFile *file)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&assets->mutex);

  if (--file->users == 0 && assets->n_waiting > 0)
    g_cond_broadcast (&assets->file_released);
}

/* Asks for `size` bytes and expects `expected`, which is fewer when the file must end there. */
static gboolean
read_expecting (Assets *assets, const Asset *asset, guint64 offset, gsize size, gsize expected, gpointer out,
                GError **error)
{
  g_autoptr (GError) failure = NULL;
  OpenFile *file = acquire_file (assets, asset, &failure);

  if (file != NULL)
    {
      gssize got = assets->ops->read_at (assets->ops, file->fd, offset, size, out, &failure);

      release_file (assets, file);
      if (got >= 0)
        return (gsize) got == expected || assets_fail_damaged (assets, asset, "has the wrong size", error);
    }
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    return assets_fail_damaged (assets, asset, "is missing", error);

  g_autofree char *shown = g_filename_display_name (assets->folder);
  g_propagate_prefixed_error (error, g_steal_pointer (&failure), "In %s: ", shown);
  return FALSE;
}

gboolean
assets_read_part (Assets *assets, const Asset *asset, guint64 offset, gsize size, gpointer out,
                  GError **error)
{
  return read_expecting (assets, asset, offset, size, size, out, error);
}

static gboolean
check_digest (Assets *assets, const Asset *asset, Digest found, GError **error)
{
  return digest_equal (&found, &asset->digest)
         || assets_fail_damaged (assets, asset, "does not match its hash", error);
}

static gboolean
check_size (Assets *assets, const Asset *asset, GError **error)
{
  gsize last = MIN (asset->size, 1);
  guint8 tail[2];

  return read_expecting (assets, asset, asset->size - last, sizeof tail, last, tail, error);
}

GBytes *
assets_read (Assets *assets, const Asset *asset, GError **error)
{
  if (!check_size (assets, asset, error))
    return NULL;

  g_autofree guint8 *data = g_malloc (asset->size);
  if (!assets_read_part (assets, asset, 0, asset->size, data, error)
      || !check_digest (assets, asset, digest_of (data, asset->size), error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), asset->size);
}

gboolean
assets_verify (Assets *assets, const Asset *asset, GCancellable *cancellable, GError **error)
{
  g_autoptr (Hasher) hasher = hasher_new ();
  g_autofree guint8 *chunk = g_malloc (VERIFY_CHUNK);

  if (!check_size (assets, asset, error))
    return FALSE;
  for (guint64 offset = 0; offset < asset->size; offset += VERIFY_CHUNK)
    {
      gsize size = MIN (VERIFY_CHUNK, asset->size - offset);

      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !assets_read_part (assets, asset, offset, size, chunk, error))
        return FALSE;
      hasher_add (hasher, chunk, size);
    }
  return check_digest (assets, asset, hasher_finish (hasher), error);
}

static gboolean
read_from_asset (Reader *reader, guint64 offset, gsize size, gpointer out, GError **error)
{
  AssetReader *self = (AssetReader *) reader;

  return assets_read_part (self->assets, &self->asset, offset, size, out, error);
}

static void
free_asset_reader (Reader *reader)
{
  g_free (reader);
}

Reader *
assets_open_reader (Assets *assets, const Asset *asset)
{
  AssetReader *self = g_new (AssetReader, 1);

  *self = (AssetReader){ { asset->size, read_from_asset, free_asset_reader }, assets, *asset };
  return &self->reader;
}

/* Only names that the store gives, so that a user's own file in the folder is safe. */
static gboolean
is_our_file (const char *name)
{
  return g_str_has_prefix (name, ASSET_TEMPORARY_PREFIX)
         || (strlen (name) == DIGEST_HEX_SIZE - 1
             && strspn (name, "0123456789abcdef") == DIGEST_HEX_SIZE - 1);
}

/* With a depth of 1 it also looks in subfolders. */
static gboolean
sweep_folder (Assets *assets, const char *path, guint depth, GHashTable *kept, guint *removed, GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;

  g_autoptr (GDir) folder = assets->ops->list_folder (assets->ops, path, error);
  if (folder == NULL)
    return FALSE;
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      if (!is_our_file (name))
        {
          if (depth > 0 && !sweep_folder (assets, child, depth - 1, kept, removed, error))
            return FALSE;
        }
      else if (!g_hash_table_contains (kept, name))
        {
          if (!assets->ops->remove (assets->ops, child, error))
            return FALSE;
          ++*removed;
        }
    }
  return TRUE;
}

gboolean
assets_remove_others (Assets *assets, GHashTable *kept, guint *removed, GError **error)
{
  close_idle_files (assets);
  if (!sweep_folder (assets, assets->folder, 0, kept, removed, error))
    return FALSE;
  for (guint kind = 0; kind < ASSET_KINDS; kind++)
    {
      g_autofree char *path = g_build_filename (assets->folder, kind_folders[kind], NULL);

      if (!sweep_folder (assets, path, 1, kept, removed, error))
        return FALSE;
    }
  return TRUE;
}
