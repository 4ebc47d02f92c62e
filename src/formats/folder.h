/* The photos of a folder and its subfolders. docs/photos.md says what is listed, ignored and skipped. */
#pragma once

#include <gio/gio.h>

/* While this stays the same, so does the file's content. Times are in nanoseconds. */
typedef struct
{
  guint64 size;
  gint64 mtime;
  gint64 ctime;
  guint64 inode;
} FileStamp;

typedef struct
{
  char *name;    /* relative to the folder, with '/' between parts; bytes as on disk, not always UTF-8 */
  char *skipped; /* NULL for a photo; otherwise why this file or subfolder cannot be used */
  FileStamp stamp;
  char *mask; /* the path of the photo's mask, or NULL */
  FileStamp mask_stamp;
} FolderEntry;

/* An array of FolderEntry, in the byte order of the names. No file with a known extension is opened, so a
 * listed photo may yet fail to decode. `masks` is a folder in COLMAP's layout; if it is NULL, a photo's mask
 * is looked for beside it and in the subfolder "masks". */
GArray *folder_list (const char *folder, const char *masks, GCancellable *cancellable, GError **error);

/* Fills in the entry for one photo that the user named: `name` under `folder`, or alone if that is NULL. */
void folder_entry_init (FolderEntry *entry, const char *folder, const char *name, const char *masks);
void folder_entry_clear (FolderEntry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FolderEntry, folder_entry_clear)
