/* The last part of the pairs stage. It gives the weakly joined photos their tilted views, asks the index
 * about those, and takes the planner through its second rounds. Each of the three is a pass
 * (pipeline/pass.h). */
#pragma once

#include "graph/planner.h"
#include "pipeline/indexed-project.h"
#include "pipeline/run.h"

typedef struct SecondLook SecondLook;

/* After the planner's first rounds, which have verified. */
SecondLook *second_look_new (Run *run, const IndexedProject *project, Planner *planner);
void second_look_free (SecondLook *look);

StepResult second_look_step (SecondLook *look, const Workers *workers, Progress *progress, GError **error);
/* The photos that get it. */
guint second_look_count_photos (const SecondLook *look);
/* When it is done, as second_rounds_list_joined(). */
GArray *second_look_list_joined (const SecondLook *look);

extern const WorkKind view_work;
extern const WorkKind view_search_work;
extern const WorkKind second_pair_work;
void second_look_list_units (SecondLook *look, WorkUnits *units);
