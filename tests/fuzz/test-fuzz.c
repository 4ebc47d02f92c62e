/* Each parser accepts its seeds, and either accepts a changed one or says what is wrong with it. The changes
 * are the same on every run; `-m thorough` tries a hundred times as many. */
#include "fuzz/fuzz.h"

#include <unistd.h>

/* An input takes milliseconds, so one that takes this long never ends. */
#define HANG_SECONDS 120

/* Headers and trailers decide the most. */
static guint
random_place (Random *random, guint size)
{
  guint near_an_end = random_below (random, MIN (size, 160));

  switch (random_below (random, 4))
    {
    case 0:
      return near_an_end;
    case 1:
      return size - 1 - near_an_end / 2;
    default:
      return random_below (random, size);
    }
}

static void
splice (GByteArray *input, guint at, Random *random)
{
  guint from = random_below (random, input->len);
  guint size = 1 + random_below (random, MIN (input->len - from, 40));
  g_autofree guint8 *piece = g_memdup2 (input->data + from, size);

  put_zeros (input, size);
  memmove (input->data + at + size, input->data + at, input->len - size - at);
  memcpy (input->data + at, piece, size);
}

static void
mutate (GByteArray *input, Random *random)
{
  /* Edges of integers, then the floats infinity, not a number and the largest. */
  static const guint32 words[] = { 0,          1,          2,          255,        0x10000,    0x40000000,
                                   0x7fffffff, 0x80000000, 0xffffffff, 0x7f800000, 0x7fc00000, 0x7f7fffff };
  static const char marks[] = "\0\n\r\t \"',:/-.09e[]{}()#\\\xff";
  guint at = random_place (random, input->len);
  guint aligned = at & ~3u;

  switch (random_below (random, 10))
    {
    case 0:
      g_byte_array_set_size (input, at);
      break;
    case 1:
      g_byte_array_remove_range (input, at, 1 + random_below (random, MIN (input->len - at, 16)));
      break;
    case 2:
      splice (input, at, random);
      break;
    case 3:
      input->data[at] = marks[random_below (random, sizeof marks - 1)];
      break;
    case 4:
      input->data[at] += random_below (random, 2) ? 1 : -1;
      break;
    case 5:
    case 6:
      input->data[at] ^= 1 << random_below (random, 8);
      break;
    default:
      memcpy (input->data + aligned, &words[random_below (random, G_N_ELEMENTS (words))],
              MIN (sizeof (guint32), input->len - aligned));
    }
}

static void
test_target (gconstpointer data)
{
  const FuzzTarget *target = data;
  g_autoptr (GPtrArray) seeds = fuzz_start (target);
  guint tries = target->tries * (g_test_thorough () ? 100 : 1);
  guint accepted = 0;

  for (guint try = 0; try < tries; try++)
    {
      Random random = random_seeded (try);
      g_autoptr (GByteArray) input = g_bytes_unref_to_array (g_bytes_ref (seeds->pdata[try % seeds->len]));

      for (guint changes = 1 + random_below (&random, 3); changes > 0 && input->len > 0; changes--)
        mutate (input, &random);
      alarm (HANG_SECONDS);
      accepted += fuzz_once (target, input->data, input->len);
    }
  alarm (0);
  g_test_message ("%u of %u changed inputs were accepted", accepted, tries);
}

int
main (int argc, char **argv)
{
  fuzz_keep_plugins_out ();
  scratch_prefer_memory ();
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; fuzz_target_at (i) != NULL; i++)
    {
      g_autofree char *path = g_strconcat ("/fuzz/", fuzz_target_at (i)->name, NULL);

      g_test_add_data_func (path, fuzz_target_at (i), test_target);
    }
  return g_test_run ();
}
