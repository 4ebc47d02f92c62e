#include "gui/pair-page.h"

#include "gui/pair-drawing.h"
#include "gui/widgets.h"

struct _PairPage
{
  AdwBin parent;

  AdwWindowTitle *title;
  Canvas *canvas;
  GtkLabel *first_name;
  GtkLabel *second_name;
  GtkLabel *count;
  GtkLabel *problem;
  GtkToggleButton *lines_button;

  Album *album;
  GPtrArray *pairs;
  guint rank;
  Drawing *drawing;
  GCancellable *loading;
};

G_DEFINE_FINAL_TYPE (PairPage, pair_page, ADW_TYPE_BIN)

typedef struct
{
  guint first;
  guint second;
  GError *problem;
} Request;

static void
request_free (gpointer request)
{
  g_clear_error (&((Request *) request)->problem);
  g_free (request);
}

static void
redraw (PairPage *self)
{
  gboolean with_lines = gtk_toggle_button_get_active (self->lines_button);

  canvas_set_drawing (self->canvas,
                      self->drawing != NULL ? pair_drawing_copy (self->drawing, with_lines) : NULL);
}

static void
let_go (PairPage *self)
{
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
  g_clear_pointer (&self->drawing, drawing_unref);
}

static void
load (GTask *task, gpointer result, gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  if (!g_task_return_error_if_cancelled (task))
    g_task_return_pointer (
        task, pair_drawing_load (result, request->first, request->second, cancellable, &request->problem),
        drawing_unref);
}

static void
end_load (GObject *source, GAsyncResult *result, gpointer data)
{
  PairPage *self = data;
  const Request *request = g_task_get_task_data (G_TASK (result));
  Drawing *drawing = g_task_propagate_pointer (G_TASK (result), NULL);

  if (drawing == NULL)
    return;

  guint n_matches = pair_drawing_count_matches (drawing);
  g_autofree char *count = g_strdup_printf ("%'u match%s", n_matches, n_matches == 1 ? "" : "es");
  g_autofree char *label =
      g_strdup_printf ("%s between %s and %s", count, album_get_name (self->album, request->first),
                       album_get_name (self->album, request->second));
  g_autofree char *problem =
      g_utf8_make_valid (request->problem != NULL ? request->problem->message : "", -1);
  self->drawing = drawing;
  widget_set_accessible_label (self->canvas, label);
  gtk_label_set_label (self->count, count);
  gtk_label_set_label (self->problem, problem);
  gtk_widget_set_visible (GTK_WIDGET (self->problem), request->problem != NULL);
  redraw (self);
  canvas_fit (self->canvas);
}

static void
show_rank (PairPage *self, guint rank)
{
  const VisualIndexPair *pair = self->pairs->pdata[rank];
  g_autofree char *title = g_strdup_printf ("Neighbour %'u of %'u", rank + 1, self->pairs->len);
  g_autofree char *score = pair_describe (pair);

  self->rank = rank;
  g_object_set (self->title, "title", title, "subtitle", score, NULL);
  gtk_label_set_label (self->first_name, album_get_name (self->album, pair->first));
  gtk_label_set_label (self->second_name, album_get_name (self->album, pair->second));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "pair.previous", rank > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "pair.next", rank + 1 < self->pairs->len);

  let_go (self);
  self->loading = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (album_get_result (self->album), self->loading, end_load, self);
  g_task_set_task_data (task, g_memdup2 (&(Request){ pair->first, pair->second }, sizeof (Request)),
                        request_free);
  g_task_run_in_thread (task, load);
}

static void
step_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PairPage *self = GUI_PAIR_PAGE (widget);

  show_rank (self, g_str_equal (name, "pair.next") ? self->rank + 1 : self->rank - 1);
}

static void
go_to_neighbour (GtkWidget *widget, const char *name, GVariant *parameter)
{
  PairPage *self = GUI_PAIR_PAGE (widget);

  album_select (self->album, ((const VisualIndexPair *) self->pairs->pdata[self->rank])->second);
  gtk_widget_activate_action (widget, "win.back", NULL);
}

static gboolean
pair_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (GUI_PAIR_PAGE (widget)->canvas));
}

static void
pair_page_dispose (GObject *object)
{
  PairPage *self = GUI_PAIR_PAGE (object);

  let_go (self);
  g_clear_object (&self->album);
  g_clear_pointer (&self->pairs, g_ptr_array_unref);
  G_OBJECT_CLASS (pair_page_parent_class)->dispose (object);
}

static void
pair_page_class_init (PairPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pair_page_dispose;
  widget_class->grab_focus = pair_page_grab_focus;
  g_type_ensure (GUI_TYPE_CANVAS);
  gtk_widget_class_set_template_from_resource (widget_class, RESOURCES "pair-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PairPage, title);
  gtk_widget_class_bind_template_child (widget_class, PairPage, canvas);
  gtk_widget_class_bind_template_child (widget_class, PairPage, first_name);
  gtk_widget_class_bind_template_child (widget_class, PairPage, second_name);
  gtk_widget_class_bind_template_child (widget_class, PairPage, problem);
  gtk_widget_class_bind_template_child (widget_class, PairPage, count);
  gtk_widget_class_bind_template_child (widget_class, PairPage, lines_button);
  gtk_widget_class_bind_template_callback (widget_class, redraw);
  gtk_widget_class_install_action (widget_class, "pair.previous", NULL, step_action);
  gtk_widget_class_install_action (widget_class, "pair.next", NULL, step_action);
  gtk_widget_class_install_action (widget_class, "pair.go-to-neighbour", NULL, go_to_neighbour);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Up, 0, "pair.previous", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Page_Down, 0, "pair.next", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.back", NULL);
}

static void
pair_page_init (PairPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  canvas_add_zoom_buttons (self->canvas);
}

void
pair_page_show (PairPage *self, Album *album, guint rank)
{
  let_go (self);
  redraw (self);
  g_set_object (&self->album, album);
  g_clear_pointer (&self->pairs, g_ptr_array_unref);
  if (album == NULL)
    return;
  self->pairs =
      visual_index_result_list_neighbours (album_get_result (album), album_get_selected (album), NULL);
  show_rank (self, rank);
}
