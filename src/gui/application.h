#pragma once

#include <adwaita.h>

GApplication *application_new (void);
