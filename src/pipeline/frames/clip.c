#include "pipeline/frames/clip.h"

#include "base/fail.h"
#include "base/ids.h"
#include "image/module.h"
#include "image/quality.h"
#include "image/video-picture.h"
#include "pipeline/frames/frame-files.h"

#define FRAMES_PER_STEP 32
/* A frame is judged at most this long. Larger would see slighter blur, but soon cost as much as decoding. */
#define JUDGED_SIDE 720
/* The least number of frames between two from which a scan can go on. At each, the tracker starts anew. */
#define RESTART_INTERVAL 240
/* What a kill may cost. */
#define SAVE_INTERVAL (10 * G_TIME_SPAN_SECOND)

typedef struct
{
  VideoFrame *frame;
  guint32 number;
} Held;

struct Clip
{
  VideoRecord *record;
  Keyframes *keyframes;
  Spool *spool;    /* NULL without a budget */
  GArray *present; /* the frames that the folder has, rising */
  gboolean is_unreadable;

  const VideoDecoder *decoder;
  Video *video; /* open during the scan, and during the fetching */

  /* The scan. */
  MotionTracker *tracker;
  guint32 last_restart;
  gboolean is_resuming; /* the last note's frame is to be read again */
  Held held[MOST_WAITING];
  guint n_held;
  gint64 saved_at;

  guint n_fetched;
};

static const FrameNote *
notes_of (const Clip *self)
{
  return (const FrameNote *) self->record->notes->data;
}

static gboolean
is_restart (const Clip *self, const FrameNote *note, guint32 number)
{
  return note->is_entry && note->place.shot != SHOT_NONE && number >= self->last_restart + RESTART_INTERVAL;
}

/* Leaves the choice where the scan left it, or at the last frame from which that can go on. */
static void
replay_notes (Clip *self)
{
  GArray *notes = self->record->notes;

  if (!self->record->is_scanned)
    {
      for (guint32 i = 0; i < notes->len; i++)
        if (is_restart (self, &notes_of (self)[i], i))
          self->last_restart = i;
      self->is_resuming = self->last_restart > 0;
      g_array_set_size (notes, self->last_restart + self->is_resuming);
    }
  for (guint32 i = 0; i < notes->len; i++)
    keyframes_offer (self->keyframes, notes_of (self), i);
}

Clip *
clip_new (VideoRecord *record, Spool *spool, GError **error)
{
  g_autoptr (Clip) self = g_new0 (Clip, 1);

  self->record = record;
  self->keyframes = keyframes_new (spool != NULL ? STEP_SAME_VIEW : STEP_USUAL);
  self->spool = spool;
  if (record->former_content != 0)
    frame_files_remove (record, record->former_content, NULL);
  self->present = frame_files_list (record, error);
  if (self->present == NULL)
    return NULL;
  replay_notes (self);
  return g_steal_pointer (&self);
}

static void
close_video (Clip *self)
{
  while (self->n_held > 0)
    self->decoder->free_frame (self->held[--self->n_held].frame);
  if (self->video != NULL)
    self->decoder->close (g_steal_pointer (&self->video));
  g_clear_pointer (&self->tracker, motion_tracker_free);
}

void
clip_free (Clip *self)
{
  if (self->tracker != NULL && self->last_restart > 0)
    frame_files_save_record (self->record, NULL);
  close_video (self);
  g_clear_pointer (&self->present, g_array_unref);
  keyframes_free (self->keyframes);
  video_record_free (self->record);
  g_free (self);
}

/* For the outcome of a call that can fail only through the video. */
static gboolean
check_video (Clip *self, gboolean ok)
{
  self->is_unreadable = !ok;
  return ok;
}

static gboolean
open_video (Clip *self, const Workers *workers, GError **error)
{
  self->decoder = module_symbol ("decoder-video", "visual_index_video_decoder", error);
  if (self->decoder == NULL)
    g_prefix_error_literal (error, "videos need FFmpeg's libraries, and ");
  else
    self->video = self->decoder->open (self->record->video, workers->threads, error);
  return check_video (self, self->video != NULL);
}

/* Reads one frame on the way to that of a note, and keeps it in `frame` if it is that one. */
static gboolean
read_towards (Clip *self, guint32 number, VideoFrame **frame, GError **error)
{
  const FrameNote *entry = &notes_of (self)[number];

  while (entry > notes_of (self) && !entry->is_entry)
    entry--;
  if (entry->is_entry)
    self->decoder->skip_to (self->video, entry->packet);
  if (!check_video (self,
                    self->decoder->read (self->video, frame, error)
                        && (*frame != NULL || FAIL (error, BAD_INPUT, "it has changed since it was read"))))
    return FALSE;
  if ((*frame)->packet != notes_of (self)[number].packet)
    self->decoder->free_frame (g_steal_pointer (frame));
  return TRUE;
}

static gboolean
is_present (const Clip *self, guint32 number)
{
  return id_array_find (self->present, number) != ID_ABSENT;
}

static GBytes *
encode_frame (Clip *self, VideoFrame *frame, GError **error)
{
  return check_video (self, self->decoder->develop (self->video, frame, error))
             ? video_picture_encode (&frame->picture, self->video->orientation)
             : NULL;
}

static gboolean
write_frame (Clip *self, GBytes *jpeg, guint32 number, GError **error)
{
  guint position = self->present->len;

  if (!frame_files_write (self->record, number, jpeg, error))
    return FALSE;
  while (position > 0 && IDS (self->present)[position - 1] > number)
    position--;
  g_array_insert_val (self->present, position, number);
  return TRUE;
}

static guint64
spool_key (const Clip *self, guint32 number)
{
  return self->record->identity.content + number;
}

static gboolean
keep_frame (Clip *self, const Held *held, GError **error)
{
  if (is_present (self, held->number) || (self->spool != NULL && !spool_has_room (self->spool)))
    return TRUE;

  g_autoptr (GBytes) jpeg = encode_frame (self, held->frame, error);
  if (jpeg != NULL && self->spool != NULL)
    spool_put (self->spool, spool_key (self, held->number), jpeg);
  return jpeg != NULL && (self->spool != NULL || write_frame (self, jpeg, held->number, error));
}

/* Keeps the held frames that are chosen, and lets go of all that no longer wait. */
static gboolean
settle_held (Clip *self, GError **error)
{
  const Keyframes *keyframes = self->keyframes;
  guint n_kept = 0;
  gboolean ok = TRUE;

  for (const Held *held = self->held; held < self->held + self->n_held; held++)
    {
      if (ids_find (keyframes->waiting, keyframes->n_waiting, held->number) != ID_ABSENT)
        {
          self->held[n_kept++] = *held;
          continue;
        }
      if (ok && id_array_find (keyframes->chosen, held->number) != ID_ABSENT)
        ok = keep_frame (self, held, error);
      self->decoder->free_frame (held->frame);
    }
  self->n_held = n_kept;
  return ok;
}

/* A blurred frame with noise passes for sharp by the ratio that judges photos. Among frames of one view the
 * amount of detail tells better, at a size that averages the noise away. */
static float
judge_quality (const GreyImage *image)
{
  g_auto (GreyImage) half = grey_image_shrink (image, JUDGED_SIDE / 2);

  return sqrtf (quality_score (quality_measure (image)) * grey_image_detail (&half));
}

static FrameNote
judge_frame (Clip *self, const VideoFrame *frame, guint32 number)
{
  FrameNote note = { .place.shot = SHOT_NONE,
                     .milliseconds = (guint32) CLAMP (frame->time * 1000 + 0.5, 0, G_MAXUINT32),
                     .packet = frame->packet,
                     .is_entry = frame->is_entry,
                     .is_damaged = frame->is_damaged };

  if (frame->is_damaged)
    return note;

  g_auto (GreyImage) image = video_picture_shrink (&frame->picture, JUDGED_SIDE);
  note.quality = judge_quality (&image);
  note.place = motion_tracker_follow (self->tracker, &image, number);
  if (is_restart (self, &note, number))
    {
      motion_tracker_restart (self->tracker, &image, &note.place);
      self->last_restart = number;
    }
  return note;
}

static gboolean
resume_scan (Clip *self, GError **error)
{
  VideoFrame *frame;

  if (!read_towards (self, self->last_restart, &frame, error))
    return FALSE;
  if (frame != NULL)
    {
      g_auto (GreyImage) image = video_picture_shrink (&frame->picture, JUDGED_SIDE);

      motion_tracker_restart (self->tracker, &image, &notes_of (self)[self->last_restart].place);
      self->decoder->free_frame (frame);
      self->is_resuming = FALSE;
    }
  return TRUE;
}

static gboolean
scan_frame (Clip *self, GError **error)
{
  guint32 number = self->record->notes->len;
  VideoFrame *frame;

  if (!check_video (self, (number < VIDEO_MOST_FRAMES
                           || FAIL (error, LIMIT, "it has over %d frames", VIDEO_MOST_FRAMES))
                              && self->decoder->read (self->video, &frame, error)))
    return FALSE;
  if (frame == NULL)
    {
      self->record->is_scanned = TRUE;
      self->record->is_cut = self->video->is_cut;
      return TRUE;
    }

  FrameNote note = judge_frame (self, frame, number);
  g_array_append_val (self->record->notes, note);
  self->held[self->n_held++] = (Held){ frame, number };
  keyframes_offer (self->keyframes, notes_of (self), number);
  return settle_held (self, error);
}

static gboolean
save_record (Clip *self, GError **error)
{
  self->saved_at = g_get_monotonic_time ();
  return frame_files_save_record (self->record, error);
}

static gboolean
finish_scan (Clip *self, GError **error)
{
  gboolean has_decoded = self->video != NULL;

  keyframes_finish (self->keyframes, notes_of (self));
  if (has_decoded && !settle_held (self, error))
    return FALSE;
  close_video (self);
  return check_video (self, self->keyframes->chosen->len > 0
                                || FAIL (error, BAD_INPUT, "%s",
                                         self->record->notes->len == 0
                                             ? "none of its frames can be decoded"
                                             : "all its frames are blank, damaged or too small"))
         && (!has_decoded || save_record (self, error));
}

StepResult
clip_scan (Clip *self, const Workers *workers, Progress *progress, GError **error)
{
  const VideoRecord *record = self->record;

  if (!record->is_scanned && self->video == NULL)
    {
      /* The record claims the frames' names. */
      if (!open_video (self, workers, error) || !save_record (self, error))
        return STEP_FAILED;
      self->tracker = motion_tracker_new ();
    }
  for (guint i = 0; i < FRAMES_PER_STEP && !record->is_scanned; i++)
    if (g_cancellable_set_error_if_cancelled (workers->cancellable, error)
        || !(self->is_resuming ? resume_scan (self, error) : scan_frame (self, error)))
      return STEP_FAILED;

  guint64 done = record->notes->len;
  *progress =
      (Progress){ "Choosing frames", done, record->is_scanned ? done : MAX (self->video->n_frames, done) };
  if (record->is_scanned)
    return step_done_if (finish_scan (self, error));
  return step_more_if (g_get_monotonic_time () - self->saved_at < SAVE_INTERVAL || save_record (self, error));
}

GArray *
clip_get_chosen (Clip *self)
{
  return self->keyframes->chosen;
}

static gboolean
fetch_frame (Clip *self, guint32 number, const Workers *workers, GError **error)
{
  g_autoptr (GBytes) jpeg = self->spool != NULL ? spool_get (self->spool, spool_key (self, number)) : NULL;
  VideoFrame *frame = NULL;

  if (jpeg != NULL)
    return write_frame (self, jpeg, number, error);
  if ((self->video == NULL && !open_video (self, workers, error))
      || !read_towards (self, number, &frame, error))
    return FALSE;
  if (frame == NULL)
    return TRUE;
  jpeg = encode_frame (self, frame, error);
  self->decoder->free_frame (frame);
  return jpeg != NULL && write_frame (self, jpeg, number, error);
}

static gboolean
finish_fetching (Clip *self, GError **error)
{
  const GArray *chosen = self->keyframes->chosen;
  GArray *recorded = self->record->chosen;

  close_video (self);
  if (recorded->len != chosen->len
      || (chosen->len > 0 && memcmp (recorded->data, chosen->data, chosen->len * sizeof (guint32)) != 0))
    {
      g_array_append_vals (g_array_set_size (recorded, 0), chosen->data, chosen->len);
      if (!save_record (self, error))
        return FALSE;
    }
  frame_files_remove (self->record, self->record->identity.content, chosen);
  return TRUE;
}

StepResult
clip_fetch (Clip *self, const Workers *workers, Progress *progress, GError **error)
{
  const GArray *chosen = self->keyframes->chosen;

  for (guint n_read = 0; n_read < FRAMES_PER_STEP && self->n_fetched < chosen->len;)
    if (is_present (self, IDS (chosen)[self->n_fetched]))
      self->n_fetched++;
    else if (!g_cancellable_set_error_if_cancelled (workers->cancellable, error)
             && fetch_frame (self, IDS (chosen)[self->n_fetched], workers, error))
      n_read++;
    else
      return STEP_FAILED;
  *progress = (Progress){ "Writing frames", self->n_fetched, chosen->len };
  return self->n_fetched < chosen->len ? STEP_MORE : step_done_if (finish_fetching (self, error));
}

const VideoRecord *
clip_get_record (const Clip *self)
{
  return self->record;
}

gboolean
clip_is_unreadable (const Clip *self)
{
  return self->is_unreadable;
}
