#include "gui/task-row.h"

#include "gui/widgets.h"
#include "gui/work-controls.h"
#include "gui/work-text.h"

#define LANE_WIDTH 9
#define BADGE_RADIUS 16

struct _TaskRow
{
  GtkListBoxRow parent;

  GtkBox *box;
  GtkDrawingArea *edges;
  GtkImage *badge;
  GtkLabel *title;
  GtkLabel *status;
  GtkProgressBar *bar;

  TaskGraphNode *node;
  Crossing crossing;
  int shown_state;
};

G_DEFINE_FINAL_TYPE (TaskRow, task_row, GTK_TYPE_LIST_BOX_ROW)

static void
draw_edges (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Crossing *crossing = &GUI_TASK_ROW (data)->crossing;
  double x = width - BADGE_RADIUS, y = height / 2.0;
  GdkRGBA colour;

  if (gtk_widget_get_direction (data) == GTK_TEXT_DIR_RTL)
    cairo_transform (cr, &(cairo_matrix_t){ -1, 0, 0, 1, width, 0 });
  if (crossing->follows_previous)
    {
      cairo_move_to (cr, x, 0);
      cairo_line_to (cr, x, y - BADGE_RADIUS);
    }
  if (crossing->leads_next)
    {
      cairo_move_to (cr, x, height);
      cairo_line_to (cr, x, y + BADGE_RADIUS);
    }
  for (guint lane = 0; lane < MOST_LANES; lane++)
    {
      double side = x - BADGE_RADIUS - LANE_WIDTH * (lane + 1.0) + 1;
      guint8 ends[] = { crossing->arriving, crossing->leaving };

      if (crossing->passing >> lane & 1)
        {
          cairo_move_to (cr, side, 0);
          cairo_line_to (cr, side, height);
        }
      for (guint end = 0; end < 2; end++)
        if (ends[end] >> lane & 1)
          {
            cairo_move_to (cr, side, end * height);
            cairo_curve_to (cr, side, y, side, y, x - BADGE_RADIUS, y);
          }
    }
  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (area)), &colour);
  cairo_set_source_rgba (cr, colour.red, colour.green, colour.blue, 0.25);
  cairo_stroke (cr);
}

static void
update (TaskRow *self)
{
  static const struct
  {
    const char *icon;
    const char *style;
  } looks[] = {
    [TASK_GRAPH_STATE_PENDING] = { "content-loading-symbolic", "dim-label" },
    [TASK_GRAPH_STATE_RUNNING] = { "media-playback-start-symbolic", "accent" },
    [TASK_GRAPH_STATE_PAUSED] = { "media-playback-pause-symbolic", "warning" },
    [TASK_GRAPH_STATE_CANCELLED] = { "media-playback-stop-symbolic", "dim-label" },
    [TASK_GRAPH_STATE_FAILED] = { "dialog-warning-symbolic", "error" },
    [TASK_GRAPH_STATE_COMPLETED] = { "object-select-symbolic", "success" },
  };
  TaskGraphState state = task_graph_node_get_state (self->node);
  double fraction = task_graph_node_get_fraction (self->node);
  g_autofree char *status = task_describe (self->node);

  gtk_label_set_label (self->status, status);
  gtk_widget_set_visible (GTK_WIDGET (self->bar), state == TASK_GRAPH_STATE_RUNNING
                                                      || (state == TASK_GRAPH_STATE_PAUSED && fraction > 0));
  if (fraction != gtk_progress_bar_get_fraction (self->bar))
    gtk_progress_bar_set_fraction (self->bar, fraction);
  if (self->shown_state == (int) state)
    return;

  self->shown_state = (int) state;
  gtk_image_set_from_icon_name (self->badge, looks[state].icon);
  gtk_widget_set_css_classes (GTK_WIDGET (self->badge),
                              (const char *[]){ "badge", looks[state].style, NULL });
  widget_set_css_class (self->status, "error", state == TASK_GRAPH_STATE_FAILED);
  widget_set_css_class (self->status, "dim-label", state != TASK_GRAPH_STATE_FAILED);
  gtk_label_set_selectable (self->status, state == TASK_GRAPH_STATE_FAILED);
}

/* What the lines say, for those who do not see them. */
static void
describe_edges (TaskRow *self)
{
  g_autoptr (GPtrArray) dependencies = task_graph_node_list_dependencies (self->node);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < dependencies->len; i++)
    g_string_append_printf (text, "%s%s", i == 0 ? "After: " : ", ",
                            task_graph_node_get_title (dependencies->pdata[i]));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text->str, -1);
}

static char *
describe_value (GVariant *value)
{
  if (g_variant_is_of_type (value, G_VARIANT_TYPE_BYTESTRING))
    return g_filename_display_name (g_variant_get_bytestring (value));
  if (!g_variant_is_of_type (value, G_VARIANT_TYPE_BYTESTRING_ARRAY) || g_variant_n_children (value) == 0)
    return g_variant_print (value, FALSE);

  g_autofree const char **words = g_variant_get_bytestring_array (value, NULL);
  g_autofree char *first = g_filename_display_name (words[0]);
  return g_strconcat (first, words[1] != NULL ? ", …" : "", NULL);
}

/* Its kind and the options that were set. */
static gboolean
task_row_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  TaskGraphNode *node = GUI_TASK_ROW (widget)->node;
  g_autoptr (GVariant) options = task_graph_node_dup_options (node);
  g_autoptr (GString) text = g_string_new (task_graph_node_get_kind (node));
  GVariantIter each;
  const char *name;
  GVariant *value;

  g_variant_iter_init (&each, options);
  while (g_variant_iter_loop (&each, "{&sv}", &name, &value))
    {
      g_autofree char *shown = describe_value (value);

      g_string_append_printf (text, "\n%s: %s", name, shown);
    }
  gtk_tooltip_set_text (tooltip, text->str);
  return TRUE;
}

static void
task_row_finalize (GObject *object)
{
  g_object_unref (GUI_TASK_ROW (object)->node);
  G_OBJECT_CLASS (task_row_parent_class)->finalize (object);
}

static void
task_row_class_init (TaskRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = task_row_finalize;
  widget_class->query_tooltip = task_row_query_tooltip;
  gtk_widget_class_set_template_from_resource (widget_class, RESOURCES "task-row.ui");
  gtk_widget_class_bind_template_child (widget_class, TaskRow, box);
  gtk_widget_class_bind_template_child (widget_class, TaskRow, edges);
  gtk_widget_class_bind_template_child (widget_class, TaskRow, badge);
  gtk_widget_class_bind_template_child (widget_class, TaskRow, title);
  gtk_widget_class_bind_template_child (widget_class, TaskRow, status);
  gtk_widget_class_bind_template_child (widget_class, TaskRow, bar);
}

static void
task_row_init (TaskRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->shown_state = -1;
}

GtkWidget *
task_row_new (Work *work, TaskGraphNode *node, const Crossing *crossing, guint n_lanes)
{
  TaskRow *self = g_object_new (GUI_TYPE_TASK_ROW, NULL);
  const char *id = task_graph_node_get_id (node);
  /* A pipeline may have several tasks of one kind. */
  g_autofree char *title = g_str_has_suffix (task_graph_node_get_kind (node), id)
                               ? g_strdup (task_graph_node_get_title (node))
                               : g_strdup_printf ("%s (%s)", task_graph_node_get_title (node), id);

  self->node = g_object_ref (node);
  self->crossing = *crossing;
  gtk_label_set_label (self->title, title);
  widget_set_accessible_label (self, title);
  describe_edges (self);
  gtk_drawing_area_set_content_width (self->edges, 2 * BADGE_RADIUS + LANE_WIDTH * (int) n_lanes);
  gtk_drawing_area_set_draw_func (self->edges, draw_edges, self, NULL);
  gtk_box_append (self->box, work_controls_new (work, node, title));
  g_signal_connect_object (work, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
