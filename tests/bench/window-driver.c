/* window-driver GOAL [browse] OPTION=VALUE...: runs a job in the real window, and may browse its result. For
 * each phase it prints the name, the longest turn of the main loop in ms, the CPU time of the costliest turn,
 * the frames, the seconds, and the CPU seconds of all threads and children. A turn is all that happens
 * between two polls, so it includes layout and painting. */
#include "gui/application.h"
#include "gui/canvas.h"
#include "gui/graph-view.h"
#include "gui/job-page.h"
#include "gui/pair-page.h"
#include "gui/setup-page.h"
#include "gui/window.h"

#include <stdlib.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define SETTLE_MS 400

static struct
{
  double began;
  double cpu_began;
  double turn_began[2];
  double longest[2];
  guint frames;
} phase;

static GtkWidget *window;

/* By the clock on the wall, and by this thread's use of the CPU. */
static double
read_clock (guint which)
{
  struct timespec now;

  clock_gettime (which == 0 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static double
read_cpu_seconds (void)
{
  struct tms used;

  times (&used);
  return (double) clock () / CLOCKS_PER_SEC
         + (double) (used.tms_cutime + used.tms_cstime) / (double) sysconf (_SC_CLK_TCK);
}

static int
timed_poll (GPollFD *descriptors, guint count, int timeout)
{
  for (guint i = 0; i < 2; i++)
    phase.longest[i] = MAX (phase.longest[i], read_clock (i) - phase.turn_began[i]);

  int ready = g_poll (descriptors, count, timeout);
  for (guint i = 0; i < 2; i++)
    phase.turn_began[i] = read_clock (i);
  return ready;
}

static void
count_frame (void)
{
  phase.frames++;
}

static void
wait_for_frame (void)
{
  guint before = phase.frames;

  gdk_frame_clock_request_phase (gtk_widget_get_frame_clock (window), GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  while (phase.frames == before)
    g_main_context_iteration (NULL, TRUE);
}

static void
raise_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

/* What a phase set off, such as thumbnails, still counts for its longest turn. */
static void
end_phase (const char *name)
{
  double seconds = (read_clock (0) - phase.began) / 1e3, cpu = read_cpu_seconds () - phase.cpu_began;
  guint frames = phase.frames;
  gboolean has_settled = FALSE;

  g_timeout_add_once (SETTLE_MS, raise_flag, &has_settled);
  while (!has_settled)
    g_main_context_iteration (NULL, TRUE);
  if (name != NULL)
    g_print ("%s\t%.1f\t%.1f\t%u\t%.3f\t%.3f\n", name, phase.longest[0], phase.longest[1], frames, seconds,
             cpu);
  phase.longest[0] = phase.longest[1] = phase.frames = 0;
  phase.began = read_clock (0);
  phase.cpu_began = read_cpu_seconds ();
}

static gpointer
find (gpointer root, GType type)
{
  GtkWidget *widget = root;

  while (!G_TYPE_CHECK_INSTANCE_TYPE (widget, type))
    {
      GtkWidget *next = gtk_widget_get_first_child (widget);

      for (; next == NULL; widget = gtk_widget_get_parent (widget))
        {
          g_assert_true (widget != root);
          next = gtk_widget_get_next_sibling (widget);
        }
      widget = next;
    }
  return widget;
}

static void
wait_for_picture (Canvas *canvas)
{
  while (!canvas_is_current (canvas))
    g_main_context_iteration (NULL, TRUE);
  wait_for_frame ();
}

static void
browse_grid (JobPage *page)
{
  GtkAdjustment *scrolling = gtk_scrollable_get_vadjustment (find (page, GTK_TYPE_GRID_VIEW));
  Album *album = job_page_get_album (page);

  for (guint i = 0; i < 120; i++, wait_for_frame ())
    gtk_adjustment_set_value (scrolling, i * 20);
  end_phase ("scrolling the grid");
  for (guint i = 1; i <= 40; i++, wait_for_frame ())
    gtk_adjustment_set_value (scrolling, gtk_adjustment_get_upper (scrolling) * i / 41);
  end_phase ("dragging the scroll bar");
  for (guint i = 0; i < 30; i++, wait_for_frame ())
    album_select (album, album_count (album) / 2 + i);
  end_phase ("selecting photos");

  GtkEditable *search = find (page, GTK_TYPE_SEARCH_ENTRY);
  for (const char *const *text = (const char *const[]){ "1", "12", "123", "", NULL }; *text != NULL; text++)
    {
      gtk_editable_set_text (search, *text);
      g_signal_emit_by_name (search, "search-changed");
      wait_for_frame ();
    }
  end_phase ("searching");
}

static void
browse_graph (JobPage *page)
{
  GtkWidget *canvas = find (find (page, GUI_TYPE_GRAPH_VIEW), GUI_TYPE_CANVAS);

  gtk_widget_activate_action (GTK_WIDGET (page), "job.view", "s", "graph");
  wait_for_picture (GUI_CANVAS (canvas));
  end_phase ("opening the graph");
  for (guint i = 0; i < 30; i++, wait_for_frame ())
    gtk_widget_activate_action (canvas, "canvas.zoom", "i", i % 10 < 6 ? 1 : -1);
  end_phase ("zooming the graph");
  for (guint i = 0; i < 60; i++, wait_for_frame ())
    gtk_widget_activate_action (canvas, "canvas.pan", "(ii)", i % 10 < 5 ? 1 : -1, 0);
  end_phase ("moving the graph");
  gtk_widget_activate_action (window, "win.show-pair", "(uu)", PAIRS_OF_SELECTED, 0);
  wait_for_picture (find (find (window, GUI_TYPE_PAIR_PAGE), GUI_TYPE_CANVAS));
  end_phase ("opening a pair");
}

static void
set_up_job (const char *title, char **settings)
{
  g_autoptr (VisualIndexOptions) options = visual_index_options_new ();
  const Goal *goal = goals;

  while (!g_str_equal (goal->title, title))
    goal++;
  for (; *settings != NULL; settings++)
    {
      g_auto (GStrv) parts = g_strsplit (*settings, "=", 2);
      g_autoptr (GError) error = NULL;

      if (!visual_index_options_set_from_text (options, parts[0], parts[1], &error))
        g_error ("%s", error->message);
    }
  manager_window_offer (GUI_MANAGER_WINDOW (window), (const char *const[]){ NULL }, NULL);
  setup_page_set_options (find (window, GUI_TYPE_SETUP_PAGE), goal, options);
}

int
main (int argc, char **argv)
{
  g_autoptr (GApplication) application = application_new ();

  g_return_val_if_fail (argc >= 3 && g_application_register (application, NULL, NULL), EXIT_FAILURE);

  gboolean browses = g_str_equal (argv[2], "browse"), has_album = !g_str_equal (argv[1], "Selection");
  g_application_activate (application);
  window = GTK_WIDGET (gtk_application_get_active_window (GTK_APPLICATION (application)));
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (count_frame), NULL);
  g_main_context_set_poll_func (NULL, timed_poll);
  set_up_job (argv[1], argv + 2 + browses);
  wait_for_frame ();
  end_phase (NULL);

  JobPage *page = find (window, GUI_TYPE_JOB_PAGE);
  gtk_widget_activate_action (window, "win.start", NULL);
  while (work_get_place (job_page_get_work (page)) == WORK_HERE)
    g_main_context_iteration (NULL, TRUE);
  g_autofree char *problem = work_dup_problem (job_page_get_work (page));
  if (problem != NULL)
    g_error ("%s", problem);
  while (has_album && job_page_get_album (page) == NULL)
    g_main_context_iteration (NULL, TRUE);
  end_phase ("the run, to its result");
  g_print ("%s\n", has_album ? album_get_summary (job_page_get_album (page)) : "");
  if (browses)
    {
      browse_grid (page);
      browse_graph (page);
    }
  return EXIT_SUCCESS;
}
