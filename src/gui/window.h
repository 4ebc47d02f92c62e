#pragma once

#include <adwaita.h>

/* The pages, and the ways between them. */
#define GUI_TYPE_MANAGER_WINDOW (manager_window_get_type ())
G_DECLARE_FINAL_TYPE (ManagerWindow, manager_window, GUI, MANAGER_WINDOW, AdwApplicationWindow)

/* Offers to start on these folders or files. */
void manager_window_offer (ManagerWindow *self, const char *const *inputs, const char *project);
/* Shows the pairs of the photos that a project holds. */
void manager_window_open_project (ManagerWindow *self, const char *project);
