#include "gui/work-controls.h"

#include "gui/widgets.h"

struct _WorkControls
{
  GtkBox parent;

  Work *work;
  TaskGraphNode *node;
  char *subject;
  GtkWidget *main_button;
  GtkWidget *cancel_button;
  TaskGraphAction main_action;
  const char *main_word;
};

G_DEFINE_FINAL_TYPE (WorkControls, work_controls, GTK_TYPE_BOX)

static void
dress (WorkControls *self, GtkWidget *button, const char *word, const char *icon)
{
  if (self->node != NULL)
    gtk_button_set_icon_name (GTK_BUTTON (button), icon);
  else
    gtk_button_set_label (GTK_BUTTON (button), word);
  /* A label would otherwise name the button. */
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  button_set_purpose (button, word, self->subject);
  gtk_widget_set_has_tooltip (button, self->node != NULL);
}

static void
update (WorkControls *self)
{
  static const struct
  {
    TaskGraphAction action;
    const char *word;
    const char *icon;
  } roles[] = {
    { TASK_GRAPH_ACTION_PAUSE, "Pause", "media-playback-pause-symbolic" },
    { TASK_GRAPH_ACTION_RESUME, "Resume", "media-playback-start-symbolic" },
    { TASK_GRAPH_ACTION_RETRY, "Retry", "view-refresh-symbolic" },
  };
  guint role = 0;

  while (role < G_N_ELEMENTS (roles) && !work_allows (self->work, self->node, roles[role].action))
    role++;
  gtk_widget_set_visible (self->main_button, role < G_N_ELEMENTS (roles));
  gtk_widget_set_visible (self->cancel_button,
                          work_allows (self->work, self->node, TASK_GRAPH_ACTION_CANCEL));
  if (role == G_N_ELEMENTS (roles) || self->main_word == roles[role].word)
    return;

  self->main_action = roles[role].action;
  self->main_word = roles[role].word;
  dress (self, self->main_button, roles[role].word, roles[role].icon);
  widget_set_css_class (self->main_button, "suggested-action",
                        self->node == NULL && self->main_action == TASK_GRAPH_ACTION_RESUME);
}

static void
press (WorkControls *self, GtkWidget *button)
{
  g_autoptr (WorkControls) kept = g_object_ref (self);

  work_request (self->work, self->node,
                button == self->main_button ? self->main_action : TASK_GRAPH_ACTION_CANCEL);
}

static void
work_controls_finalize (GObject *object)
{
  WorkControls *self = GUI_WORK_CONTROLS (object);

  g_object_unref (self->work);
  g_clear_object (&self->node);
  g_free (self->subject);
  G_OBJECT_CLASS (work_controls_parent_class)->finalize (object);
}

static void
work_controls_class_init (WorkControlsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = work_controls_finalize;
}

static void
work_controls_init (WorkControls *self)
{
}

static GtkWidget *
add_button (WorkControls *self)
{
  GtkWidget *button = gtk_button_new ();

  widget_set_css_class (button, "flat", self->node != NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (press), self);
  gtk_box_append (GTK_BOX (self), button);
  return button;
}

GtkWidget *
work_controls_new (Work *work, TaskGraphNode *node, const char *subject)
{
  WorkControls *self = g_object_new (GUI_TYPE_WORK_CONTROLS, "spacing", node != NULL ? 0 : 6, "valign",
                                     GTK_ALIGN_CENTER, NULL);

  self->work = g_object_ref (work);
  g_set_object (&self->node, node);
  self->subject = g_strdup (subject);
  self->main_button = add_button (self);
  self->cancel_button = add_button (self);
  dress (self, self->cancel_button, "Cancel", "media-playback-stop-symbolic");
  g_signal_connect_object (work, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
