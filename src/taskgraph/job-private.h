#pragma once

#include "taskgraph/job.h"

TaskGraphJob *job_load (const char *folder, const char *id, GError **error);
