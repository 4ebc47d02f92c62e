/* decode-only DIVISOR FILE...: reads JPEGs and decodes them to grey at a reduced scale, on all cores, with
 * nothing but libjpeg-turbo. It is the floor for any job that looks at their pixels. */
#include "base/parallel.h"

#include <stdio.h>

#include <jpeglib.h>

typedef struct
{
  guint divisor;
  char **paths;
} Job;

static gboolean
decode (gsize item, guint worker, gpointer data, GError **error)
{
  const Job *job = data;
  g_autoptr (GMappedFile) file = g_mapped_file_new (job->paths[item], FALSE, error);
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct jpeg = { .err = jpeg_std_error (&errors) };

  if (file == NULL)
    return FALSE;
  jpeg_create_decompress (&jpeg);
  jpeg_mem_src (&jpeg, (guint8 *) g_mapped_file_get_contents (file), g_mapped_file_get_length (file));
  jpeg_read_header (&jpeg, TRUE);
  jpeg.scale_num = 1;
  jpeg.scale_denom = job->divisor;
  jpeg.out_color_space = JCS_GRAYSCALE;
  jpeg_start_decompress (&jpeg);

  g_autofree JSAMPLE *row = g_malloc (jpeg.output_width);
  while (jpeg.output_scanline < jpeg.output_height)
    jpeg_read_scanlines (&jpeg, &row, 1);
  jpeg_destroy_decompress (&jpeg);
  return TRUE;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  guint64 divisor;

  if (argc > 2 && g_ascii_string_to_unsigned (argv[1], 10, 1, 8, &divisor, &error)
      && parallel_for (&(Workers){ parallel_usable_cores () }, argc - 2, decode, &(Job){ divisor, argv + 2 },
                       &error))
    return 0;
  g_printerr ("%s\n", error == NULL ? "Usage: decode-only DIVISOR FILE..." : error->message);
  return 1;
}
