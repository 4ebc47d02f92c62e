/* The only C++: OpenCV has no C interface to ORB. No exception leaves this file. */
#include "features/orb-detector.h"

#include <gio/gio.h>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include <cstring>
#include <mutex>
#include <vector>

namespace
{
/* OpenCV's blur rounds differently with AVX2, which would tie the descriptors to the CPU. The switch for that
 * is global, so it is off only while some detection runs. */
class PortableArithmetic
{
  static inline std::mutex mutex;
  static inline int users = 0;
  static inline bool was_optimized = false;

public:
  PortableArithmetic ()
  {
    std::lock_guard<std::mutex> lock (mutex);

    if (users++ == 0)
      {
        was_optimized = cv::useOptimized ();
        cv::setUseOptimized (false);
      }
  }

  ~PortableArithmetic ()
  {
    std::lock_guard<std::mutex> lock (mutex);

    if (--users == 0)
      cv::setUseOptimized (was_optimized);
  }
};
}

static cv::Mat
resized (const GreyImage *image, const OrbRequest *request, int interpolation)
{
  cv::Mat result;

  if (image != nullptr)
    cv::resize (cv::Mat (cv::Size (image->width, image->height), CV_8UC1, image->pixels), result,
                cv::Size (request->width, request->height), 0, 0, interpolation);
  return result;
}

static gboolean
detect (const OrbRequest *request, const GreyImage *image, const GreyImage *mask, GArray *points,
        GError **error)
{
  try
    {
      PortableArithmetic portable;
      cv::Ptr<cv::ORB> orb = cv::ORB::create (request->features);
      std::vector<cv::KeyPoint> found;
      cv::Mat descriptors;

      orb->setFastThreshold (request->fast_threshold);
      orb->setEdgeThreshold (request->border);
      orb->detectAndCompute (resized (image, request, cv::INTER_AREA),
                             resized (mask, request, cv::INTER_NEAREST), found, descriptors);
      for (int row = 0; row < descriptors.rows; row++)
        {
          const cv::KeyPoint &key = found[row];
          OrbPoint point = { key.pt.x, key.pt.y, key.size, key.angle, key.response, {} };

          std::memcpy (point.descriptor, descriptors.ptr (row), ORB_ROW_SIZE);
          g_array_append_val (points, point);
        }
      return TRUE;
    }
  catch (const std::exception &failure)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "OpenCV failed: %s", failure.what ());
      return FALSE;
    }
}

static const char *
library_version () noexcept
{
  return CV_VERSION;
}

const OrbDetector orb_detector = { library_version, detect };
