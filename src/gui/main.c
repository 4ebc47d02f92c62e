#include "gui/application.h"

#include <locale.h>

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "");

  g_autoptr (GApplication) application = application_new ();
  return g_application_run (application, argc, argv);
}
