#include "vectors/column.h"

#include "vectors/vectors.h"

Column
column_view (GBytes *bytes)
{
  return (Column){ (guint8 *) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), 0,
                   g_bytes_ref (bytes) };
}

void
column_clear (Column *self)
{
  if (self->viewed != NULL)
    g_bytes_unref (self->viewed);
  else
    g_aligned_free (self->data);
  *self = (Column){ 0 };
}

void
column_reserve (Column *self, gsize capacity)
{
  if (self->data != NULL && self->viewed == NULL && capacity <= self->capacity)
    return;

  Column grown = { .size = self->size, .capacity = MAX (MAX (capacity, self->size), self->capacity * 3 / 2) };

  grown.data = aligned_memory (grown.capacity);
  if (self->data != NULL)
    memcpy (grown.data, self->data, self->size);
  column_clear (self);
  *self = grown;
}

void
column_resize (Column *self, gsize size)
{
  column_reserve (self, size);
  if (size > self->size)
    memset (self->data + self->size, 0, size - self->size);
  self->size = size;
}

void
column_append (Column *self, gconstpointer data, gsize size)
{
  if (size == 0)
    return;
  column_reserve (self, self->size + size);
  memcpy (self->data + self->size, data, size);
  self->size += size;
}

void
column_renumber (Column *self, gsize row_size, const guint32 *new_rows)
{
  gsize kept = 0;

  column_reserve (self, 0);
  for (gsize row = 0; row < self->size / row_size; row++)
    if (new_rows[row] != ROW_REMOVED && kept++ != row)
      memcpy (self->data + new_rows[row] * row_size, self->data + row * row_size, row_size);
  self->size = kept * row_size;
}
