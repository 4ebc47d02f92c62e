#include "scene/camera.h"

#include "scene/world.h"

#include <math.h>

#define HEIGHT_TOLERANCE 0.01
#define MAX_STEPS 20

static Point
mix (double a, Point p, double b, Point q)
{
  return (Point){ a * p.x + b * q.x, a * p.y + b * q.y, a * p.z + b * q.z };
}

static double
dot (Point p, Point q)
{
  return p.x * q.x + p.y * q.y + p.z * q.z;
}

static void
turn (Point *p, Point *q, double angle)
{
  Point turned = mix (cos (angle), *p, sin (angle), *q);

  *q = mix (-sin (angle), *p, cos (angle), *q);
  *p = turned;
}

Camera
camera_aimed_at (double x, double y, double distance, double heading, double pitch, double roll)
{
  Camera camera = {
    .aim = { x, y, 0 },
    .right = { 1, 0, 0 },
    .down = { 0, -1, 0 },
    .forward = { 0, 0, -1 },
    .distance = distance,
  };

  turn (&camera.right, &camera.down, heading);
  turn (&camera.down, &camera.forward, pitch);
  turn (&camera.forward, &camera.right, roll);
  camera.centre = mix (1, camera.aim, -distance, camera.forward);
  return camera;
}

/* Follows the ray down to the guessed height, and takes the ground's height there for the next guess. */
Point
camera_ground_point (const Camera *camera, guint64 seed, double u, double v, double near_height)
{
  Point ray = mix (1, camera->forward, 1, mix (u, camera->right, v, camera->down));

  for (guint step = 0;; step++)
    {
      Point point = mix (1, camera->centre, (near_height - camera->centre.z) / ray.z, ray);

      near_height = world_height (seed, point.x, point.y);
      if (fabs (near_height - point.z) < HEIGHT_TOLERANCE || step == MAX_STEPS)
        return point;
    }
}

void
camera_project (const Camera *camera, Point point, double *u, double *v)
{
  Point offset = mix (1, point, -1, camera->centre);
  double depth = dot (offset, camera->forward);

  *u = dot (offset, camera->right) / depth;
  *v = dot (offset, camera->down) / depth;
}
