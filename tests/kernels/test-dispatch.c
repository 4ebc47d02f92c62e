#include "support/kernel-check.h"

#include <sys/wait.h>
#include <unistd.h>

/* In a child, since a process chooses its level once. */
static int
level_chosen_for (const char *request)
{
  int status = 0;
  pid_t child = fork ();

  if (child == 0)
    {
      setenv ("VISUAL_INDEX_SIMD", request, 1);
      _exit (simd_request_is_valid () ? (int) simd_level () : SIMD_LEVELS);
    }
  CHECK (waitpid (child, &status, 0) == child && WIFEXITED (status));
  return WEXITSTATUS (status);
}

static void
test_environment_forces_the_level (SimdLevel level)
{
  CHECK (level_chosen_for (simd_level_name (level)) == (int) level);
  CHECK (level_chosen_for ("") >= (int) level);
  CHECK (level_chosen_for ("mmx") == SIMD_LEVELS);
}

int
main (void)
{
  /* The emulator of a cross build names the level that it is there to test. */
  CHECK (simd_request_is_valid ());
  check_each_level ("/dispatch/environment-forces-the-level", test_environment_forces_the_level);
  return check_finish ();
}
