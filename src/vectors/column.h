/* An aligned array of bytes that can grow, or a view of a mapped file that is copied when it first changes. A
 * zeroed Column is empty. */
#pragma once

#include <glib.h>

typedef struct
{
  guint8 *data;
  gsize size;
  gsize capacity;
  GBytes *viewed;
} Column;

/* `bytes` must be aligned for what it holds. */
Column column_view (GBytes *bytes);
void column_clear (Column *column);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Column, column_clear)

/* Makes the column writable, with room for `capacity` bytes. */
void column_reserve (Column *column, gsize capacity);
/* Makes the column writable. New bytes are zero. */
void column_resize (Column *column, gsize size);
void column_append (Column *column, gconstpointer data, gsize size);

/* What a renumbering gives a row that goes. The other rows keep their order. */
#define ROW_REMOVED G_MAXUINT32

/* Closes the gaps of the removed rows. */
void column_renumber (Column *column, gsize row_size, const guint32 *new_rows);
