/* query-driver PROJECT PHOTO...: prints the milliseconds that each photo's query takes with the index open,
 * and how many neighbours it found. */
#include "api/visual-index.h"

#include <stdlib.h>

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (VisualIndexOptions) options = visual_index_options_new ();
  g_autoptr (VisualIndexSearcher) searcher = visual_index_searcher_open (argv[1], NULL, &error);

  for (int i = 2; i < argc && error == NULL; i++)
    {
      gint64 start = g_get_monotonic_time ();
      g_autoptr (VisualIndexResult) result =
          visual_index_searcher_query (searcher, (const char *[]){ argv[i], NULL }, options, NULL, &error);

      if (result != NULL)
        g_print ("%.3f %u\n", (double) (g_get_monotonic_time () - start) / 1000,
                 visual_index_result_get_n_pairs (result));
    }
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL ? EXIT_FAILURE : EXIT_SUCCESS;
}
