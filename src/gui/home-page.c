#include "gui/home-page.h"

#include "gui/widgets.h"
#include "gui/work-text.h"

struct _HomePage
{
  AdwBin parent;

  GtkWidget *welcome;
  GtkWidget *choose_button;
  GtkWidget *unfinished_group;
  GtkListBox *unfinished;
  GtkWidget *recent_group;
  GtkListBox *recent;
};

G_DEFINE_FINAL_TYPE (HomePage, home_page, ADW_TYPE_BIN)

static guint open_signal;
static guint forget_signal;

typedef struct
{
  HomePage *page;
  Work *work;
  GtkWidget *resume_button;
  GtkWidget *forget_button;
} Entry;

static Entry *
entry_of (gpointer row)
{
  return g_object_get_data (row, "entry");
}

static void
entry_free (gpointer entry)
{
  g_object_unref (((Entry *) entry)->work);
  g_free (entry);
}

static void
update_row (AdwActionRow *row)
{
  const Entry *entry = entry_of (row);
  g_autofree char *details = work_describe (entry->work);
  g_autofree char *subtitle = g_strconcat (work_name_state (entry->work), " · ", details, NULL);

  adw_action_row_set_subtitle (row, subtitle);
  gtk_widget_set_visible (entry->resume_button, work_allows (entry->work, NULL, TASK_GRAPH_ACTION_RESUME));
  gtk_widget_set_visible (entry->forget_button, work_get_place (entry->work) == WORK_NOWHERE);
}

static void
open_row (AdwActionRow *row)
{
  g_autoptr (Work) work = g_object_ref (entry_of (row)->work);

  g_signal_emit (entry_of (row)->page, open_signal, 0, work);
}

static void
resume_row (AdwActionRow *row)
{
  g_autoptr (Work) work = g_object_ref (entry_of (row)->work);

  open_row (row);
  work_request (work, NULL, TASK_GRAPH_ACTION_RESUME);
}

static void
forget_row (AdwActionRow *row)
{
  g_signal_emit (entry_of (row)->page, forget_signal, 0, entry_of (row)->work);
}

/* Many a folder is named "images", so a job also goes by the folder above its input. */
static char *
name_work (Work *work)
{
  g_autoptr (VisualIndexOptions) options = work_dup_options (work);
  const char *title = task_graph_graph_get_title (work_get_graph (work));
  g_auto (GStrv) inputs = NULL;

  if (options != NULL)
    g_object_get (options, "inputs", &inputs, NULL);
  if (inputs == NULL || inputs[0] == NULL)
    return g_strdup (*title != '\0' ? title : "Untitled job");

  g_autofree char *parent = g_path_get_dirname (inputs[0]);
  g_autofree char *place = g_filename_display_basename (parent);
  return g_strdup_printf ("%s (in %s)", title, place);
}

static GtkWidget *
create_row (gpointer work, gpointer page)
{
  g_autofree char *title = name_work (work);
  AdwActionRow *row = text_row_new (title, NULL);
  Entry entry = { page, g_object_ref (work), gtk_button_new_with_label ("Resume"),
                  icon_button_new ("window-close-symbolic", "Remove From List", title) };

  g_object_set_data_full (G_OBJECT (row), "entry", g_memdup2 (&entry, sizeof entry), entry_free);
  g_object_set (row, "activatable", TRUE, "title-lines", 1, "subtitle-lines", 2, NULL);
  gtk_widget_set_valign (entry.resume_button, GTK_ALIGN_CENTER);
  gtk_widget_add_css_class (entry.resume_button, "suggested-action");
  adw_action_row_add_suffix (row, entry.resume_button);
  adw_action_row_add_suffix (row, entry.forget_button);
  adw_action_row_add_suffix (row, g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                                "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  g_signal_connect (row, "activated", G_CALLBACK (open_row), NULL);
  g_signal_connect_swapped (entry.resume_button, "clicked", G_CALLBACK (resume_row), row);
  g_signal_connect_swapped (entry.forget_button, "clicked", G_CALLBACK (forget_row), row);
  g_signal_connect_object (work, "changed", G_CALLBACK (update_row), row, G_CONNECT_SWAPPED);
  update_row (row);
  return GTK_WIDGET (row);
}

static void
show_groups (HomePage *self)
{
  gboolean has_unfinished = gtk_list_box_get_row_at_index (self->unfinished, 0) != NULL;
  gboolean has_recent = gtk_list_box_get_row_at_index (self->recent, 0) != NULL;

  gtk_widget_set_visible (self->unfinished_group, has_unfinished);
  gtk_widget_set_visible (self->recent_group, has_recent);
  widget_set_css_class (self->welcome, "compact", has_unfinished || has_recent);
}

static gboolean
home_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GUI_HOME_PAGE (widget)->choose_button);
}

static void
home_page_class_init (HomePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = home_page_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, RESOURCES "home-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HomePage, welcome);
  gtk_widget_class_bind_template_child (widget_class, HomePage, choose_button);
  gtk_widget_class_bind_template_child (widget_class, HomePage, unfinished_group);
  gtk_widget_class_bind_template_child (widget_class, HomePage, unfinished);
  gtk_widget_class_bind_template_child (widget_class, HomePage, recent_group);
  gtk_widget_class_bind_template_child (widget_class, HomePage, recent);
  open_signal = g_signal_new ("open", GUI_TYPE_HOME_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                              1, GUI_TYPE_WORK);
  forget_signal = g_signal_new ("forget", GUI_TYPE_HOME_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, GUI_TYPE_WORK);
}

static void
home_page_init (HomePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
bind_list (HomePage *self, GtkListBox *list, GListModel *works)
{
  gtk_list_box_bind_model (list, works, create_row, self, NULL);
  g_signal_connect_object (works, "items-changed", G_CALLBACK (show_groups), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void
home_page_set_works (HomePage *self, WorkList *works)
{
  bind_list (self, self->unfinished, work_list_get_unfinished (works));
  bind_list (self, self->recent, work_list_get_recent (works));
  show_groups (self);
}
