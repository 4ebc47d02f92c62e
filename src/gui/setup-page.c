#include "gui/setup-page.h"

#include "gui/option-rows.h"
#include "gui/widgets.h"

/* Photos may be dropped by the thousand. */
#define MOST_INPUT_ROWS 12

/* Options by what a user wants of them. Those of the first section are in plain view, and the last also takes
 * all that no section names. */
static const struct
{
  const char *title;
  const char *const *names;
} sections[] = {
  { NULL, (const char *const[]){ "k", "count", "scope", "masks", "image-folder", "names", NULL } },
  { "Choosing Pairs", (const char *const[]){ "verify", "priors", "include", "exclude", NULL } },
  { "Matching and Mapping", (const char *const[]){ "detail", "camera-model", "camera-params", "single-camera",
                                                   "colmap", "mapper-options", NULL } },
  { "Storage and Speed", (const char *const[]){ "project", "frames", "fresh", "threads", NULL } },
  { "Advanced", (const char *const[]){ "method", "min-evidence", NULL } },
};

struct _SetupPage
{
  AdwBin parent;

  GtkListBox *inputs;
  GtkListBox *result_rows;
  AdwComboRow *goal;
  GtkListBox *option_rows;
  GtkWidget *start_button;

  VisualIndexOptions *options;
};

G_DEFINE_FINAL_TYPE (SetupPage, setup_page, ADW_TYPE_BIN)

static GStrv
dup_inputs (SetupPage *self)
{
  GStrv inputs;

  g_object_get (self->options, "inputs", &inputs, NULL);
  return inputs != NULL ? inputs : g_new0 (char *, 1);
}

static void
remove_input (SetupPage *self, GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);
  guint gone = (guint) gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row));
  g_auto (GStrv) inputs = dup_inputs (self);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  /* The row after the last that is shown stands for all the rest. */
  for (guint i = 0; inputs[i] != NULL; i++)
    if (MIN (i, MOST_INPUT_ROWS) != gone)
      g_strv_builder_add (builder, inputs[i]);

  g_auto (GStrv) kept = g_strv_builder_end (builder);
  g_object_set (self->options, "inputs", kept, NULL);
}

static void
add_input_row (SetupPage *self, const char *title, const char *subtitle)
{
  AdwActionRow *row = text_row_new (title, subtitle);
  GtkWidget *button = icon_button_new ("window-close-symbolic", "Remove", title);

  g_object_set (row, "icon-name", "folder-pictures-symbolic", "title-lines", 1, "subtitle-lines", 1, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (remove_input), self);
  adw_action_row_add_suffix (row, button);
  gtk_list_box_append (self->inputs, GTK_WIDGET (row));
}

static void
allow_start (SetupPage *self)
{
  g_auto (GStrv) inputs = dup_inputs (self);
  g_autofree char *project = NULL;

  g_object_get (self->options, "project", &project, NULL);
  gtk_widget_set_sensitive (self->start_button,
                            (inputs[0] != NULL || project != NULL)
                                && goal_is_placed (setup_page_get_goal (self), self->options));
}

static void
show_inputs (SetupPage *self)
{
  g_auto (GStrv) inputs = dup_inputs (self);
  guint count = g_strv_length (inputs);
  g_autofree char *project = NULL;

  list_box_clear (self->inputs);
  for (guint i = 0; i < MIN (count, MOST_INPUT_ROWS); i++)
    {
      g_autofree char *name = g_filename_display_basename (inputs[i]);
      g_autofree char *parent = g_path_get_dirname (inputs[i]);
      g_autofree char *place = g_filename_display_name (parent);

      add_input_row (self, name, place);
    }
  if (count > MOST_INPUT_ROWS)
    {
      g_autofree char *rest = g_strdup_printf ("%'u more", count - MOST_INPUT_ROWS);

      add_input_row (self, rest, NULL);
    }

  g_object_get (self->options, "project", &project, NULL);
  if (count == 0)
    gtk_list_box_append (
        self->inputs, GTK_WIDGET (text_row_new (project != NULL ? "The photos that the project holds"
                                                                : "Add a folder or a video, or drop one here",
                                                NULL)));
}

/* Its subtitle names the rows that it shows, and with none it is hidden. */
static void
describe_section (AdwExpanderRow *section)
{
  const GPtrArray *rows = g_object_get_data (G_OBJECT (section), "rows");
  g_autoptr (GString) contents = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    if (gtk_widget_get_visible (rows->pdata[i]))
      g_string_append_printf (contents, "%s%s", contents->len > 0 ? " · " : "",
                              adw_preferences_row_get_title (rows->pdata[i]));
  adw_expander_row_set_subtitle (section, contents->str);
  gtk_widget_set_visible (GTK_WIDGET (section), contents->len > 0);
}

static void
add_section (SetupPage *self, const char *title, GPtrArray *rows)
{
  if (title == NULL)
    {
      for (guint i = 0; i < rows->len; i++)
        gtk_list_box_append (self->option_rows, rows->pdata[i]);
      return;
    }

  AdwExpanderRow *section = g_object_new (ADW_TYPE_EXPANDER_ROW, "title", title, NULL);
  g_object_set_data_full (G_OBJECT (section), "rows", g_ptr_array_ref (rows),
                          (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < rows->len; i++)
    {
      adw_expander_row_add_row (section, rows->pdata[i]);
      g_signal_connect_object (rows->pdata[i], "notify::visible", G_CALLBACK (describe_section), section,
                               G_CONNECT_SWAPPED);
    }
  describe_section (section);
  widget_set_accessible_label (section, title);
  gtk_list_box_append (self->option_rows, GTK_WIDGET (section));
}

static GParamSpec *
find_spec (SetupPage *self, const char *name)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (self->options), name);
}

static void
add_row (SetupPage *self, GPtrArray *rows, const char *name)
{
  const Goal *goal = setup_page_get_goal (self);
  GtkWidget *row = goal_takes (goal, name) && !g_strv_contains (goal->options, name)
                       ? option_row_new (find_spec (self, name), self->options)
                       : NULL;

  if (row != NULL)
    g_ptr_array_add (rows, row);
}

static gboolean
has_a_place (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (sections); i++)
    if (g_strv_contains (sections[i].names, name))
      return TRUE;
  return g_str_equal (name, "inputs");
}

static void
add_remaining_rows (SetupPage *self, GPtrArray *rows)
{
  for (VisualIndexStage stage = VISUAL_INDEX_STAGE_IMPORT; stage <= VISUAL_INDEX_STAGE_PAIRS; stage++)
    {
      g_autoptr (GPtrArray) specs = visual_index_options_create_specs (stage);

      for (guint i = 0; i < specs->len; i++)
        if (!has_a_place (g_param_spec_get_name (specs->pdata[i])))
          add_row (self, rows, g_param_spec_get_name (specs->pdata[i]));
    }
}

static void
show_options (SetupPage *self)
{
  list_box_clear (self->option_rows);
  for (guint i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      g_autoptr (GPtrArray) rows = g_ptr_array_new ();

      for (const char *const *name = sections[i].names; *name != NULL; name++)
        add_row (self, rows, *name);
      if (i + 1 == G_N_ELEMENTS (sections))
        add_remaining_rows (self, rows);
      add_section (self, sections[i].title, rows);
    }
}

/* The goal's own rows follow the one that chooses it. */
static void
show_goal (SetupPage *self)
{
  if (self->options == NULL)
    return;

  const Goal *goal = setup_page_get_goal (self);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->result_rows, 1)) != NULL;)
    gtk_list_box_remove (self->result_rows, GTK_WIDGET (row));
  for (const char *const *name = goal->options; *name != NULL; name++)
    gtk_list_box_append (self->result_rows, main_option_row_new (find_spec (self, *name), self->options));
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self->goal), goal->purpose);
  show_options (self);
  allow_start (self);
}

static void
add_chosen (GtkWidget *self, const char *const *paths)
{
  setup_page_add_inputs (GUI_SETUP_PAGE (self), paths);
}

static void
choose_input (SetupPage *self)
{
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser_new (
      GTK_WIDGET (self), "Add a Folder of Photos", GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, add_chosen)));
}

static void
choose_video (SetupPage *self)
{
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (video_chooser_new (GTK_WIDGET (self), add_chosen)));
}

static gboolean
setup_page_grab_focus (GtkWidget *widget)
{
  SetupPage *self = GUI_SETUP_PAGE (widget);

  return gtk_widget_grab_focus (self->start_button) || gtk_widget_grab_focus (GTK_WIDGET (self->goal));
}

static void
setup_page_dispose (GObject *object)
{
  g_clear_object (&GUI_SETUP_PAGE (object)->options);
  G_OBJECT_CLASS (setup_page_parent_class)->dispose (object);
}

static void
setup_page_class_init (SetupPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = setup_page_dispose;
  widget_class->grab_focus = setup_page_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, RESOURCES "setup-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SetupPage, inputs);
  gtk_widget_class_bind_template_child (widget_class, SetupPage, result_rows);
  gtk_widget_class_bind_template_child (widget_class, SetupPage, goal);
  gtk_widget_class_bind_template_child (widget_class, SetupPage, option_rows);
  gtk_widget_class_bind_template_child (widget_class, SetupPage, start_button);
  gtk_widget_class_bind_template_callback (widget_class, choose_input);
  gtk_widget_class_bind_template_callback (widget_class, choose_video);
  gtk_widget_class_bind_template_callback (widget_class, show_goal);
}

static void
setup_page_init (SetupPage *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  for (const Goal *goal = goals; goal->title != NULL; goal++)
    gtk_string_list_append (titles, goal->title);
  adw_combo_row_set_model (self->goal, G_LIST_MODEL (titles));
}

void
setup_page_set_options (SetupPage *self, const Goal *goal, VisualIndexOptions *options)
{
  g_set_object (&self->options, options);
  g_signal_connect_object (options, "notify::inputs", G_CALLBACK (show_inputs), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (options, "notify::project", G_CALLBACK (show_inputs), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (options, "notify", G_CALLBACK (allow_start), self, G_CONNECT_SWAPPED);
  show_inputs (self);
  adw_combo_row_set_selected (self->goal, (guint) (goal - goals));
  show_goal (self);
}

const Goal *
setup_page_get_goal (SetupPage *self)
{
  return &goals[adw_combo_row_get_selected (self->goal)];
}

VisualIndexOptions *
setup_page_get_options (SetupPage *self)
{
  return self->options;
}

void
setup_page_add_inputs (SetupPage *self, const char *const *paths)
{
  g_auto (GStrv) before = dup_inputs (self);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_addv (builder, (const char **) before);
  for (; *paths != NULL; paths++)
    if (!g_strv_contains ((const char *const *) before, *paths))
      g_strv_builder_add (builder, *paths);

  g_auto (GStrv) inputs = g_strv_builder_end (builder);
  g_object_set (self->options, "inputs", inputs, NULL);
}
