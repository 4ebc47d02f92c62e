#include "base/paced-write.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gfiledescriptorbased.h>

/* Smaller pieces are not worth a wait. */
#define LEAST_PACED (1 << 20)

gboolean
pace_disk (GOutputStream *out, GError **error)
{
  if (!G_IS_FILE_DESCRIPTOR_BASED (out))
    return TRUE;

  int fd = g_file_descriptor_based_get_fd (G_FILE_DESCRIPTOR_BASED (out));
  int code = sync_file_range (fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) == 0 ? 0 : errno;

  /* These only say that it is no file on a disk. Any other error is told once, so the sync would miss it. */
  if (code == 0 || code == ESPIPE || code == EINVAL || code == ENOSYS)
    return TRUE;
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), "The disk failed: %s", g_strerror (code));
  return FALSE;
}

gboolean
paced_write (GOutputStream *out, const GByteArray *piece, GCancellable *cancellable, GError **error)
{
  if (piece->len > 0 && !g_output_stream_write_all (out, piece->data, piece->len, NULL, cancellable, error))
    return FALSE;
  return piece->len < LEAST_PACED || pace_disk (out, error);
}
