/* All of libvisual-index. */
#pragma once

#include "api/async.h"
#include "api/cache.h"
#include "api/given-features.h"
#include "api/options.h"
#include "api/orders.h"
#include "api/project.h"
#include "api/records.h"
#include "api/result-views.h"
#include "api/result.h"
#include "api/searcher.h"
#include "api/types.h"
#include "api/vector-index.h"
#include "api/vector-job.h"
#include "api/vector-transform.h"
