/* made-up-project FOLDER COUNT: a large project in seconds. Each photo is one short vector that stands for a
 * place in one of three surveys, so that its pairs form a graph of the usual shape. */
#include "api/visual-index.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

#define N_SURVEYS 3

static VisualIndexFeatures *
make_features (guint photo, guint count, GError **error)
{
  guint survey = (photo >= count * 0.7) + (photo >= count * 0.9);
  guint width = (guint) sqrt (count) / (survey + 1), row = photo / width;
  Random random = random_seeded (photo);
  float x = ((float) (photo % width) + random_unit (&random)) / sqrtf ((float) count);
  float y = ((float) row + random_unit (&random)) / sqrtf ((float) count);
  float vector[N_SURVEYS][4] = { 0 };

  memcpy (vector[survey], (float[]){ cosf (x), sinf (x), cosf (y), sinf (y) }, sizeof vector[0]);

  g_autoptr (GBytes) bytes = g_bytes_new (vector, sizeof vector);
  return visual_index_features_new ("made up", VISUAL_INDEX_DESCRIPTORS_GLOBAL, 4 * N_SURVEYS, bytes, NULL, 0,
                                    0, error);
}

int
main (int argc, char **argv)
{
  g_return_val_if_fail (argc == 3, EXIT_FAILURE);

  g_autoptr (VisualIndexOptions) options = g_object_new (VISUAL_INDEX_TYPE_OPTIONS, "project", argv[1], NULL);
  g_autoptr (VisualIndexProject) project = visual_index_project_new (options);
  g_autoptr (GError) error = NULL;
  guint count = (guint) g_ascii_strtoull (argv[2], NULL, 10);

  for (guint i = 0; error == NULL && i < count; i++)
    {
      g_autofree char *name = g_strdup_printf ("photo-%05u.jpg", i);
      g_autoptr (VisualIndexFeatures) features = make_features (i, count, &error);

      if (features != NULL)
        visual_index_project_add_features (project, name, 0, features, &error);
    }
  if (error == NULL && visual_index_project_run (project, VISUAL_INDEX_STAGE_UPDATE, NULL, &error))
    return EXIT_SUCCESS;
  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
