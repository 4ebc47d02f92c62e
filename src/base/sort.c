#include "base/sort.h"

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

static void
distribute (const guint64 *from, guint64 *to, guint count, guint shift)
{
  guint starts[DIGITS + 1] = { 0 };

  for (guint i = 0; i < count; i++)
    starts[(from[i] >> shift) % DIGITS + 1]++;
  for (guint digit = 0; digit < DIGITS; digit++)
    starts[digit + 1] += starts[digit];
  for (guint i = 0; i < count; i++)
    to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

void
sort_unique_keys (GArray *keys)
{
  guint64 *items = (guint64 *) keys->data;
  g_autofree guint64 *spare = g_new0 (guint64, keys->len);
  guint kept = 0;

  for (guint shift = 0; shift < 64; shift += 2 * DIGIT_BITS)
    {
      distribute (items, spare, keys->len, shift);
      distribute (spare, items, keys->len, shift + DIGIT_BITS);
    }
  for (guint i = 0; i < keys->len; i++)
    if (kept == 0 || items[kept - 1] != items[i])
      items[kept++] = items[i];
  g_array_set_size (keys, kept);
}
