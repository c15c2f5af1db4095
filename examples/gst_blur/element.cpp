// The GStreamer element `fusecvblur`. The image processing is in blur.cpp.
#include <gst/video/gstvideofilter.h>
#include <gst/video/video.h>

#include <algorithm>
#include <atomic>

#include "gst_blur/blur.hpp"

namespace examples {
namespace {

struct State {
  Blur blur;
  std::vector<fc::Rect> boxes;  ///< Kept, so that a frame allocates nothing
  std::atomic<double> sigma{0};
  std::atomic<bool> boxes_only{false};
};

struct Element {
  GstVideoFilter parent;
  State* state;
};

enum Property : guint { sigma_property = 1, boxes_only_property };

State& state_of(gpointer element) { return *static_cast<Element*>(element)->state; }

/// Detectors' boxes often stick out of the frame, so they are clipped.
void collect_boxes(GstBuffer* buffer, fc::Size frame, std::vector<fc::Rect>& boxes) {
  const auto length = [](guint value) {
    return static_cast<int>(std::min<guint>(value, G_MAXINT));
  };
  boxes.clear();
  gpointer position = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto& roi = *reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta);
    // The corner is unsigned, so one that is left of or above the frame arrives wrapped round.
    const fc::Rect box{static_cast<int>(roi.x), static_cast<int>(roi.y), length(roi.w),
                       length(roi.h)};
    const fc::Rect clipped = box & fc::Rect{0, 0, frame.width, frame.height};
    if (!clipped.empty()) boxes.push_back(clipped);
  }
}

GstFlowReturn blur_frame(GstVideoFilter* filter, GstVideoFrame* frame) {
  State& state = state_of(filter);
  try {
    const fc::ImageView<fc::Rgba8> pixels(
        GST_VIDEO_FRAME_PLANE_DATA(frame, 0), GST_VIDEO_FRAME_WIDTH(frame),
        GST_VIDEO_FRAME_HEIGHT(frame), GST_VIDEO_FRAME_PLANE_STRIDE(frame, 0));
    if (state.boxes_only) {
      collect_boxes(frame->buffer, pixels.size(), state.boxes);
      state.blur(pixels, state.boxes);
    } else {
      state.blur(pixels);
    }
    return GST_FLOW_OK;
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(filter, LIBRARY, FAILED, ("%s", error.what()), (nullptr));
    return GST_FLOW_ERROR;
  }
}

void set_property(GObject* object, guint property, const GValue* value, GParamSpec* /*spec*/) {
  State& state = state_of(object);
  if (property == sigma_property) {
    state.sigma = g_value_get_double(value);
    state.blur.set_sigma(state.sigma);
  } else {
    state.boxes_only = g_value_get_boolean(value) != 0;
  }
}

void get_property(GObject* object, guint property, GValue* value, GParamSpec* /*spec*/) {
  if (property == sigma_property) {
    g_value_set_double(value, state_of(object).sigma);
  } else {
    g_value_set_boolean(value, static_cast<gboolean>(state_of(object).boxes_only));
  }
}

void init_element(GTypeInstance* instance, gpointer /*type_class*/) {
  reinterpret_cast<Element*>(instance)->state = new State;
}

void finalize(GObject* object) {
  delete &state_of(object);
  G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_VIDEO_FILTER))->finalize(object);
}

void init_class(gpointer type_class, gpointer /*data*/) {
  GObjectClass* object = G_OBJECT_CLASS(type_class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  const auto flags = static_cast<GParamFlags>(G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING);
  g_object_class_install_property(
      object, sigma_property,
      g_param_spec_double("sigma", "Sigma", "In pixels; 0 follows from the size", 0, 1000, 0,
                          flags));
  g_object_class_install_property(
      object, boxes_only_property,
      g_param_spec_boolean("boxes-only", "Boxes only", "Blur only the regions of interest", FALSE,
                           flags));

  GstElementClass* element = GST_ELEMENT_CLASS(type_class);
  gst_element_class_set_static_metadata(element, "fusecv blur", "Filter/Effect/Video",
                                        "A 25x25 Gaussian blur, in place", "fusecv");
  GstCaps* caps = gst_caps_from_string(GST_VIDEO_CAPS_MAKE("RGBA"));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template(
      element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  gst_caps_unref(caps);

  GST_VIDEO_FILTER_CLASS(type_class)->transform_frame_ip = blur_frame;
}

gboolean init_plugin(GstPlugin* plugin) {
  const GType type = g_type_register_static_simple(GST_TYPE_VIDEO_FILTER, "FusecvBlur",
                                                   sizeof(GstVideoFilterClass), init_class,
                                                   sizeof(Element), init_element, GTypeFlags{});
  return gst_element_register(plugin, "fusecvblur", GST_RANK_NONE, type);
}

}  // namespace
}  // namespace examples

#define PACKAGE "fusecv"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, fusecvblur, "A Gaussian blur by fusecv",
                  examples::init_plugin, FUSECV_VERSION, "Apache 2.0", PACKAGE, PACKAGE)
