/* Takes the planner through its rounds, with stored outcomes where there are any. */
#pragma once

#include "pairs/gathering.h"

typedef struct Checking Checking;

Checking *checking_new (const IndexedProject *project, Planner *planner);
void checking_free (Checking *checking);

StepResult checking_step (Checking *checking, const Workers *workers, Progress *progress, GError **error);

/* `stored` is an index's verifier. */
Verifier *verifier_load (Assets *assets, const Asset *stored, GError **error);
