// Puts a call's images where the executor can use them: pageable memory is copied to and from the
// GPU, and where an input overlaps an output, one of them goes through scratch.
#pragma once

#include <fusecv/memory/device_access.hpp>
#include <fusecv/memory/job.hpp>
#include <fusecv/memory/overlap.hpp>
#include <fusecv/memory/relay.hpp>
#include <fusecv/memory/workspace.hpp>

namespace fusecv::detail {

/// With more boxes than this, their whole frame is copied.
inline constexpr int most_copied_boxes = 64;

/// The boxes of an overlapped input, which a kernel is to copy to scratch.
struct StagedBoxes {
  Plane from, to;
  const Rect* boxes;
  int count;
  int pixel_bytes;
};

inline namespace FUSECV_MODE {

class Staging {
 public:
  /// The first `inputs` arguments are inputs, and the rest outputs.
  void begin(const Argument* arguments, int count, int inputs) {
    arguments_ = arguments;
    count_ = count;
    inputs_ = inputs;
    copies_ = 0;
    wholes_.clear();
    planes_.clear();
    for (int a = 0; a < count; ++a) {
      const Argument& argument = arguments[a];
      if (argument.form != Argument::Form::list) add_whole(a, argument.whole);
      for (int i = 0; argument.form == Argument::Form::list && i < argument.count; ++i) {
        add_whole(a, argument.list_item(argument.items, i));
      }
    }
  }

  /// Gives the job a slot per argument, at the addresses chosen so far.
  void describe(Job& job) const {
    job.clear();
    const Picture* whole = wholes_.data();
    for (int a = 0; a < count_; ++a) {
      const Argument& argument = arguments_[a];
      if (argument.form == Argument::Form::single) {
        job.add([whole](int /*item*/) -> const Picture& { return *whole; });
      } else {
        describe_batch(job, a, whole);
      }
      whole += argument.form == Argument::Form::list ? argument.count : 1;
    }
  }

  /// Decides which planes to copy, and finds them room. `pixelwise` says that each output pixel
  /// depends only on the input pixels at its place, and is written after they are read.
  void place(Backend backend, bool pixelwise, Workspace& workspace) {
    backend_ = backend;
    moved_ = managed_ = false;
    for (int a = 0; a < count_; ++a) {
      require(backend == Backend::cuda || !arguments_[a].format->opaque, "argument ", a,
              " is a CUDA texture or surface, which the CPU back end cannot read");
    }
    for (Use& use : planes_) {
      const Reach reach = reach_of(use.home);
      require(backend == Backend::cuda || reach.by_cpu, "argument ", use.argument,
              " is in device memory, which the CPU back end cannot read");
      use.staged = backend == Backend::cuda && reach.gpu_address == nullptr;
      use.relayed = use.staged && Relay::suits(workspace.stream(), use.area, scratch_pitch(use));
      if (backend != Backend::cuda || use.staged) continue;
      managed_ = managed_ || is_managed(use.home);
      current(use).data = use.on_gpu = reach.gpu_address;
      moved_ = moved_ || reach.gpu_address != use.home.data;
    }
    separate(pixelwise);

    std::size_t bytes = 0;
    for (const Use& use : planes_)
      bytes += use.staged ? round_up<std::size_t>(use.area.rows * scratch_pitch(use), 256) : 0;
    if (bytes == 0) return;
    moved_ = true;
    Region next = workspace.take(bytes);
    for (const Use& use : planes_) {
      if (!use.staged) continue;
      next.pitch = scratch_pitch(use);
      current(use) = next;
      next.data += round_up<std::size_t>(use.area.rows * next.pitch, 256);
      if (use.relayed) relay_.reserve(workspace.stream(), use.area, next.pitch);
    }
  }

  /// Lends the managed images to the stream, until give_back.
  void borrow(Stream stream) {
    if (!managed_) return;
    for (const Use& use : planes_) loans_.add(use.home);
    loans_.begin(stream);
    for (const Use& use : planes_) prefetch_if_managed(stream, use.home, use.area);
  }

  /// Boxes cover only part of an output, so the rest of it must come along.
  void copy_in(Stream stream) {
    for (const Use& use : planes_) {
      if (!use.staged || (is_output(use) ? !is_boxes(use.argument) : copies_boxes(use))) continue;
      ++copies_;
      use.relayed ? relay_.upload(stream, use.home, current(use), use.area)
                  : copy(stream, use.home, current(use), use.area);
    }
  }

  /// Calls `copy_boxes(boxes)` with the inputs that copy_in leaves to a kernel.
  template <class Copy>
  void copy_boxes_in(Copy copy_boxes) {
    for (const Use& use : planes_) {
      if (!use.staged || !copies_boxes(use)) continue;
      const Argument& argument = arguments_[use.argument];
      ++copies_;
      copy_boxes(StagedBoxes{{use.on_gpu, use.home.pitch},
                             {current(use).data, current(use).pitch},
                             static_cast<const Rect*>(argument.items),
                             argument.count,
                             argument.format->plane[0].bytes});
    }
  }

  void copy_out(Stream stream) {
    for (const Use& use : planes_) {
      if (!use.staged || !is_output(use)) continue;
      ++copies_;
      use.relayed ? relay_.download(stream, current(use), use.home, use.area)
                  : copy(stream, current(use), use.home, use.area);
    }
  }

  void give_back() { loans_.end(); }
  void abandon() noexcept { loans_.abandon(); }

  /// Whether any plane is somewhere other than where the caller's view says.
  bool moved() const { return moved_; }
  /// Whether there is anything to copy or lend.
  bool has_work() const { return moved_ || managed_; }
  /// How many copies the call has queued.
  int copies() const { return copies_; }

 private:
  /// One plane of one argument.
  struct Use {
    Region home;
    Area area;
    int argument;
    int whole;
    int plane;
    bool staged = false;
    bool relayed = false;
    bool overlapped = false;
    std::uint8_t* on_gpu = nullptr;  ///< Its home, if the GPU runs the call and can reach it
  };

  bool is_output(const Use& use) const { return use.argument >= inputs_; }
  bool is_boxes(int argument) const { return arguments_[argument].form == Argument::Form::boxes; }
  bool copies_boxes(const Use& use) const {
    const Argument& argument = arguments_[use.argument];
    return use.on_gpu != nullptr && !is_output(use) && is_boxes(use.argument) &&
           argument.count <= most_copied_boxes && argument.format->cell == Size{1, 1};
  }
  Region& current(const Use& use) { return wholes_[use.whole].planes[use.plane]; }

  void describe_batch(Job& job, int a, const Picture* wholes) const {
    const Argument& batch = arguments_[a];
    job.add(
        [&](int item) {
          return batch.form == Argument::Form::list ? wholes[item]
                                                    : wholes->crop(*batch.format, batch.box(item));
        },
        is_boxes(a) ? static_cast<const Rect*>(batch.items) : nullptr);
  }

  /// Dense rows stay dense, since one long copy is faster than many short ones.
  static std::ptrdiff_t scratch_pitch(const Use& use) {
    return use.home.pitch == use.area.row_bytes ? use.home.pitch : padded_pitch(use.area.row_bytes);
  }

  void add_whole(int argument, const Picture& picture) {
    const FormatShape& format = *arguments_[argument].format;
    for (int i = 0; !format.opaque && !picture.extent.size.empty() && i < format.planes; ++i) {
      planes_.push_back({picture.planes[i], picture.area(format, i), argument,
                         static_cast<int>(wholes_.size()), i});
    }
    wholes_.push_back(picture);
  }

  /// Whether each item of the two is the same bytes.
  bool coincide(const Use& a, const Use& b) const {
    const Argument& first = arguments_[a.argument];
    const Argument& second = arguments_[b.argument];
    const bool same_items = first.form == second.form && first.form != Argument::Form::boxes &&
                            first.form != Argument::Form::list;
    return same_items && a.home.data == b.home.data && a.home.pitch == b.home.pitch &&
           a.area.row_bytes == b.area.row_bytes && a.area.rows == b.area.rows;
  }

  /// Stages the overlapped inputs or the overlapped outputs, whichever are fewer bytes.
  void separate(bool pixelwise) {
    if (inputs_ == count_) return;
    std::sort(planes_.begin(), planes_.end(),
              [](const Use& a, const Use& b) { return address_of(a.home) < address_of(b.home); });
    for (auto a = planes_.begin(); a != planes_.end(); ++a) {
      const std::uintptr_t end = address_of(a->home) + a->area.span(a->home.pitch);
      for (auto b = a + 1; b != planes_.end() && address_of(b->home) < end; ++b) {
        if (!is_output(*a) && !is_output(*b)) continue;
        if (!overlap(a->home, a->area, b->home, b->area)) continue;
        require(!is_output(*a) || !is_output(*b), "two outputs overlap, in arguments ", a->argument,
                " and ", b->argument);
        if (a->staged || b->staged || (pixelwise && coincide(*a, *b))) continue;
        a->overlapped = b->overlapped = true;
      }
    }
    std::size_t input_bytes = 0;
    std::size_t output_bytes = 0;
    for (const Use& use : planes_) {
      if (use.overlapped) (is_output(use) ? output_bytes : input_bytes) += use.area.bytes();
    }
    for (Use& use : planes_) {
      if (use.overlapped && is_output(use) == (output_bytes < input_bytes)) use.staged = true;
    }
  }

  void copy(Stream stream, Region from, Region to, Area area) const {
    backend_ == Backend::cuda ? copy_async(stream, from, to, area) : copy_on_cpu(from, to, area);
  }

  const Argument* arguments_ = nullptr;
  int count_ = 0;
  int inputs_ = 0;
  int copies_ = 0;
  bool moved_ = false;
  bool managed_ = false;  ///< Whether the GPU is to use any managed image
  Backend backend_ = Backend::cpu;
  std::vector<Picture> wholes_;  ///< One per argument, or per item of a list
  std::vector<Use> planes_;
  Loans loans_;
  Relay relay_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
