/* Pipelines, and a journal's jobs and inboxes. */
#include "fuzz/fuzz.h"

#include "taskgraph/inbox.h"
#include "taskgraph/job-file.h"
#include "taskgraph/taskgraph.h"

#include <fcntl.h>

/* A task that is never run, with an option of every type. */
G_DECLARE_FINAL_TYPE (FuzzTask, fuzz_task, FUZZ, TASK, GObject)

#define N_OPTIONS 13

struct _FuzzTask
{
  GObject parent;
  GValue values[N_OPTIONS + 1];
};

static TaskGraphStepResult
step (TaskGraphTask *task, TaskGraphStep *context, GCancellable *cancellable, GError **error)
{
  g_assert_not_reached ();
}

static void
implement_task (TaskGraphTaskInterface *interface)
{
  interface->step = step;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (FuzzTask, fuzz_task, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (TASK_GRAPH_TYPE_TASK, implement_task)
                                   task_graph_register_kind (g_define_type_id, "fuzz", 1, "Fuzz", 0, NULL))

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  GValue *kept = &FUZZ_TASK (object)->values[id];

  g_value_unset (kept);
  g_value_copy (value, g_value_init (kept, spec->value_type));
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (G_IS_VALUE (&FUZZ_TASK (object)->values[id]))
    g_value_copy (&FUZZ_TASK (object)->values[id], value);
}

static void
finalize (GObject *object)
{
  for (guint id = 1; id <= N_OPTIONS; id++)
    g_value_unset (&FUZZ_TASK (object)->values[id]);
  G_OBJECT_CLASS (fuzz_task_parent_class)->finalize (object);
}

static void
fuzz_task_class_init (FuzzTaskClass *klass)
{
  GParamSpec *options[N_OPTIONS + 1] = {
    NULL,
    g_param_spec_boolean ("b", NULL, NULL, FALSE, G_PARAM_READWRITE),
    g_param_spec_int ("i", NULL, NULL, -9, 9, 0, G_PARAM_READWRITE),
    g_param_spec_uint ("u", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_READWRITE),
    g_param_spec_int64 ("x", NULL, NULL, G_MININT64, G_MAXINT64, 0, G_PARAM_READWRITE),
    g_param_spec_uint64 ("t", NULL, NULL, 0, G_MAXUINT64, 0, G_PARAM_READWRITE),
    g_param_spec_float ("f", NULL, NULL, -G_MAXFLOAT, G_MAXFLOAT, 0, G_PARAM_READWRITE),
    g_param_spec_double ("d", NULL, NULL, 0, 1, 0, G_PARAM_READWRITE),
    g_param_spec_string ("s", NULL, NULL, NULL, G_PARAM_READWRITE),
    g_param_spec_boxed ("paths", NULL, NULL, G_TYPE_STRV, G_PARAM_READWRITE),
    g_param_spec_object ("file", NULL, NULL, G_TYPE_FILE, G_PARAM_READWRITE),
    g_param_spec_enum ("e", NULL, NULL, G_TYPE_FILE_TYPE, 0, G_PARAM_READWRITE),
    g_param_spec_flags ("flags", NULL, NULL, G_TYPE_FILE_COPY_FLAGS, 0, G_PARAM_READWRITE),
    g_param_spec_string ("program", NULL, NULL, NULL, G_PARAM_READWRITE),
  };

  task_graph_option_mark_as_paths (options[9]);
  task_graph_option_mark_as_program (options[13]);
  G_OBJECT_CLASS (klass)->set_property = set_property;
  G_OBJECT_CLASS (klass)->get_property = get_property;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  g_object_class_install_properties (G_OBJECT_CLASS (klass), G_N_ELEMENTS (options), options);
}

static void
fuzz_task_init (FuzzTask *self)
{
}

static const char pipeline[] = "{\"title\": \"T\", \"defaults\": {\"b\": true}, \"tasks\": [\n"
                               "{\"id\": \"one\", \"kind\": \"fuzz\", \"after\": [\"two\"], \"options\": "
                               "{\"i\": -3, \"u\": 4, \"x\": 5000000000,"
                               " \"t\": 6, \"f\": 1e3, \"d\": 0.5, \"program\": \"~/p\"}},\n"
                               "{\"id\": \"two\", \"kind\": \"fuzz\", \"options\": {\"s\": \"\\u00e9\", "
                               "\"paths\": [\"a\", \"/b\"], \"file\": \"c\","
                               " \"e\": \"regular\", \"flags\": [\"backup\"]}}]}";

static TaskGraphGraph *
load_pipeline (GBytes *text, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (fuzz_file ("pipeline.json", text));

  g_type_ensure (fuzz_task_get_type ());
  return task_graph_graph_new_from_file (file, NULL, error);
}

static TaskGraphGraph *
sound_graph (void)
{
  g_autoptr (GBytes) text = g_bytes_new_static (pipeline, strlen (pipeline));
  g_autoptr (GError) error = NULL;
  TaskGraphGraph *graph = load_pipeline (text, &error);

  g_assert_no_error (error);
  return graph;
}

static void
seed_pipeline (GPtrArray *seeds)
{
  fuzz_add_text (seeds, pipeline);
  /* JSON-GLib gives the fuzzer no coverage to find these by. */
  fuzz_add_text (seeds,
                 "{\"title\": \"\\ud83d\\ude00\\n\", \"tasks\": [{\"id\": \"\\u0061\", \"kind\": \"fuzz\", "
                 "\"version\": 1, \"options\": {\"\\u0073\": \"\\\\377\\\"\\/\\u0001\", \"d\": -0.0E+1}}]}");
}

static gboolean
parse_pipeline (GBytes *input, GError **error)
{
  g_autoptr (TaskGraphGraph) graph = load_pipeline (input, error);
  g_autoptr (GVariant) description = graph != NULL ? describe_graph (graph) : NULL;

  return graph != NULL;
}

FUZZ_TARGET ("pipeline", seed_pipeline, parse_pipeline, 2000);

static void
seed_job (GPtrArray *seeds)
{
  g_autoptr (TaskGraphGraph) graph = sound_graph ();
  g_autoptr (GVariant) description = describe_graph (graph);
  GByteArray *out = g_byte_array_new ();

  job_file_put_header (out, description);
  node_at (graph, 0)->status = (Status){ .state = TASK_GRAPH_STATE_PAUSED,
                                         .phase = g_strdup ("Counting"),
                                         .done = 1,
                                         .total = 3,
                                         .rate = 2,
                                         .checkpoint = g_variant_ref_sink (g_variant_new_uint64 (1)) };
  job_file_put_status (out, node_at (graph, 0));
  job_file_put_status (out, node_at (graph, 1));
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (out));
}

static gboolean
parse_job (GBytes *input, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (fuzz_file ("1" JOB_SUFFIX, input));
  g_autoptr (TaskGraphJournal) journal = task_graph_journal_new (folder);
  g_autoptr (GPtrArray) jobs = task_graph_journal_list_jobs (journal, error);

  if (jobs == NULL)
    return FALSE;
  if (jobs->len == 0)
    {
      g_set_error_literal (error, TASK_GRAPH_ERROR, TASK_GRAPH_ERROR_INVALID, "The job was passed over");
      return FALSE;
    }

  TaskGraphGraph *graph = task_graph_job_get_graph (jobs->pdata[0]);
  g_autoptr (GVariant) description = describe_graph (graph);
  double fraction = task_graph_graph_get_fraction (graph);
  g_assert_true (fraction >= 0 && fraction <= 1);
  return task_graph_job_refresh (jobs->pdata[0], error);
}

FUZZ_TARGET ("journal-job", seed_job, parse_job, 1000);

static void
seed_inbox (GPtrArray *seeds)
{
  fuzz_add_text (seeds, "pause \nresume one\ncancel two\nretry \n");
}

static gboolean
parse_inbox (GBytes *input, GError **error)
{
  g_autoptr (TaskGraphGraph) graph = sound_graph ();
  int inbox = open (fuzz_file ("1" INBOX_SUFFIX, input), O_RDONLY | O_CLOEXEC);
  goffset offset = 0;

  inbox_obey (inbox, &offset, graph);
  g_assert_cmpuint (offset, <=, g_bytes_get_size (input));
  close (inbox);
  /* The graph tells of its changes in the main context. */
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return TRUE;
}

FUZZ_TARGET ("journal-inbox", seed_inbox, parse_inbox, 500);
