#include "taskgraph/budget.h"

#include "base/cgroup.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <sys/resource.h>

/* Longer steps spread their fixed costs better; shorter ones pause sooner and lose less to a kill. */
#define STEP_MICROSECONDS 100000
/* The first items are often not typical, so a batch grows by stages. */
#define MAX_GROWTH 4
/* More streams than this only make a disk seek. */
#define IO_SLOTS 8
#define FILES_PER_IO_SLOT 16

static guint64
least (guint64 a, guint64 b)
{
  return MIN (a, b);
}

Capacity
capacity_measure (const char *root)
{
  guint64 limit = memory_limit (root);
  Capacity capacity = {
    .threads = (guint) least (parallel_usable_cores (), MAX_THREADS),
    /* A quarter is left for the host itself and for estimates that are too low. */
    .memory = least (limit, memory_available (root)) / 4 * 3,
    .ceiling = limit,
  };

  /* Under a throttle a second stream only takes from the first. */
  guint64 slots =
      least (cgroup_throttles_io (root) ? 1 : IO_SLOTS, resource_limit (RLIMIT_NOFILE) / FILES_PER_IO_SLOT);
  capacity.io_slots = (guint) MAX (slots, 1);
  return capacity;
}

static guint64
left_of (guint64 whole, guint64 taken)
{
  return whole > taken ? whole - taken : 0;
}

void
pace_learn (Pace *pace, const TaskGraphEstimate *estimate, guint items, gint64 microseconds,
            guint64 peak_memory)
{
  if (items == 0)
    return;

  guint64 timely = (guint64) items * STEP_MICROSECONDS / (guint64) MAX (microseconds, 1);

  pace->batch_size = (guint) least (least (timely, (guint64) items * MAX_GROWTH), G_MAXUINT);
  if (peak_memory != 0)
    pace->memory_per_item = left_of (peak_memory, estimate->memory) / items;
}

static guint64
memory_for (guint64 fixed, guint64 per_item, guint items)
{
  guint64 bytes;

  return g_uint64_checked_mul (&bytes, per_item, items) && g_uint64_checked_add (&bytes, bytes, fixed)
             ? bytes
             : G_MAXUINT64;
}

/* Takes memory and I/O slots, or gives up those that it held, so that no two claims wait for each other. */
static gboolean
reserve (Budget *budget, Claim *claim, const TaskGraphEstimate *estimate, const Pace *pace, Grant *grant)
{
  const Capacity *capacity = &budget->capacity;
  guint64 per_item = MAX (estimate->memory_per_item, pace->memory_per_item);
  guint64 memory = capacity->memory;
  guint64 io_slots = capacity->io_slots;
  gboolean alone = TRUE;

  *claim = (Claim){ 0 };
  for (GList *link = budget->claims.head; link != NULL; link = link->next)
    {
      const Claim *other = link->data;

      memory = left_of (memory, other->memory);
      io_slots = left_of (io_slots, other->io_slots);
      alone = alone && other->wanted_threads == 0;
    }
  if (!alone
      && (memory_for (estimate->memory, per_item, estimate->min_batch) > memory
          || estimate->io_slots > io_slots))
    return FALSE;

  /* A batch grows only within an equal share, which leaves room for the others. */
  guint64 share = least (memory, capacity->memory / budget->claims.length);
  guint64 batch_size =
      least (pace->batch_size, per_item > 0 ? left_of (share, estimate->memory) / per_item : G_MAXUINT);

  grant->batch_size = (guint) CLAMP (batch_size, estimate->min_batch, estimate->max_batch);
  claim->memory = memory_for (estimate->memory, per_item, grant->batch_size);
  claim->io_slots = estimate->io_slots;
  claim->wanted_threads = estimate->threads != 0 ? estimate->threads : capacity->threads;
  grant->memory = MAX (share, claim->memory);
  return TRUE;
}

/* Each other task is left what it wants, up to an equal share. With too few threads, tasks take turns. */
static guint
threads_for (const Budget *budget, const Claim *claim)
{
  guint64 all = budget->capacity.threads;
  guint64 idle = all;
  guint64 unclaimed = all;
  guint holders = 1;
  gboolean ahead = TRUE;

  for (GList *link = budget->claims.head; link != NULL; link = link->next)
    holders += link->data != claim && ((const Claim *) link->data)->wanted_threads != 0;
  for (GList *link = budget->claims.head; link != NULL; link = link->next)
    {
      const Claim *other = link->data;
      gboolean waits_its_turn = ahead && other->wanted_threads != 0 && other->threads == 0;

      if (other == claim)
        ahead = FALSE;
      else
        {
          idle = left_of (idle, waits_its_turn ? 1 : other->threads);
          unclaimed = left_of (unclaimed, least (other->wanted_threads, all / holders));
        }
    }
  return (guint) least (least (claim->wanted_threads, idle), holders > all ? 1 : unclaimed);
}

void
budget_join (Budget *budget, Claim *claim)
{
  *claim = (Claim){ 0 };
  g_queue_push_tail (&budget->claims, claim);
}

Admission
budget_admit (Budget *budget, Claim *claim, const TaskGraphEstimate *estimate, const Pace *pace, Grant *grant)
{
  grant->memory = memory_for (estimate->memory, estimate->memory_per_item, estimate->min_batch);
  if (grant->memory > budget->capacity.ceiling)
    return ADMISSION_NEVER;
  if (!reserve (budget, claim, estimate, pace, grant))
    return ADMISSION_WAIT;

  claim->threads = grant->threads = threads_for (budget, claim);
  return claim->threads > 0 ? ADMISSION_GRANTED : ADMISSION_WAIT;
}

void
budget_end_step (Budget *budget, Claim *claim)
{
  claim->threads = 0;
  g_queue_remove (&budget->claims, claim);
  g_queue_push_tail (&budget->claims, claim);
}

void
budget_leave (Budget *budget, Claim *claim)
{
  g_queue_remove (&budget->claims, claim);
}
