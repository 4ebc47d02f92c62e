/* A pinhole camera above the world. Image positions are measured from the centre in units of the image's
 * longer side, which is also the focal length. */
#pragma once

#include <glib.h>

/* The usual height of a flight, and so about the longer side of what a photo shows. */
#define CAMERA_ALTITUDE 80.0
/* No photo shows ground further than this from where it is aimed. */
#define CAMERA_REACH 100.0

typedef struct
{
  double x, y, z;
} Point;

typedef struct
{
  Point aim; /* at height 0 */
  Point centre;
  Point right, down, forward;
  double distance; /* from the centre to the aim */
} Camera;

/* Angles are in radians. With all three at 0 it looks straight down, with north at the top. */
Camera camera_aimed_at (double x, double y, double distance, double heading, double pitch, double roll);

/* The ground that is seen at (u, v). `near_height` is a guess at its height. */
Point camera_ground_point (const Camera *camera, guint64 seed, double u, double v, double near_height);

void camera_project (const Camera *camera, Point point, double *u, double *v);
