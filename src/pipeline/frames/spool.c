#include "pipeline/frames/spool.h"

#include <fcntl.h>
#include <unistd.h>

/* How many it takes for each that will be chosen. More would cost more disk, and soon more time than it
 * saves. */
#define FRAMES_PER_CHOSEN 8

typedef struct
{
  guint64 key;
  off_t offset;
  gsize size;
} Entry;

struct Spool
{
  int file; /* or -1 */
  guint64 most;
  GHashTable *entries;
  off_t end;
};

Spool *
spool_new (const char *folder, guint budget)
{
  g_autofree char *path = g_build_filename (folder, ".visual-index-XXXXXX.tmp", NULL);
  int file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (file >= 0)
    unlink (path);
  return g_memdup2 (&(Spool){ file, (guint64) FRAMES_PER_CHOSEN * budget,
                              g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL) },
                    sizeof (Spool));
}

void
spool_free (Spool *self)
{
  if (self->file >= 0)
    close (self->file);
  g_hash_table_unref (self->entries);
  g_free (self);
}

gboolean
spool_has_room (const Spool *self)
{
  return self->file >= 0 && g_hash_table_size (self->entries) < self->most;
}

void
spool_put (Spool *self, guint64 key, GBytes *jpeg)
{
  Entry entry = { key, self->end, g_bytes_get_size (jpeg) };

  /* On a full disk, the chosen frames need its space. */
  if (pwrite (self->file, g_bytes_get_data (jpeg, NULL), entry.size, entry.offset) != (gssize) entry.size)
    {
      close (g_steal_fd (&self->file));
      g_hash_table_remove_all (self->entries);
      return;
    }
  self->end += (off_t) entry.size;
  g_hash_table_add (self->entries, g_memdup2 (&entry, sizeof entry));
}

GBytes *
spool_get (const Spool *self, guint64 key)
{
  const Entry *entry = g_hash_table_lookup (self->entries, &key);
  g_autofree guint8 *data = entry != NULL ? g_malloc (entry->size) : NULL;

  return entry != NULL && pread (self->file, data, entry->size, entry->offset) == (gssize) entry->size
             ? g_bytes_new_take (g_steal_pointer (&data), entry->size)
             : NULL;
}
