// Where an asynchronous call leaves its reductions.
#pragma once

#include <fusecv/core/containers.hpp>
#include <fusecv/memory/turns.hpp>
#include <fusecv/memory/zeroed.hpp>
#include <tuple>

namespace fusecv {
namespace detail {
inline namespace FUSECV_MODE {

/// The totals, and the scratch in which a kernel's blocks combine theirs. Since each result has
/// its own, calls on different streams share nothing.
struct ResultStorage {
  Memory wanted = Memory::device;
  GrowingBuffer totals;
  GrowingBuffer on_host;     ///< Where totals in device memory are read to
  GrowingBuffer first_pass;  ///< The totals of a reduction that takes two
  std::vector<GrowingBuffer> attachments;
  Zeroed zeroed;
  Zeroed phase_counters;  ///< See cuda/global/phases.hpp
  Turns turns{Turns::Events::once_needed};
  Stream stream = nullptr;
  int items = -1;
  bool on_device = false;
  Memory host_memory = Memory::host;  ///< The kind that the back end and the CPU can both use
  bool in_capture = false;

  void begin(Stream call_stream, bool on_gpu, int item_count, std::size_t item_bytes) {
    items = -1;
    in_capture = on_gpu && capturing(call_stream);
    if (on_gpu) turns.begin(call_stream, in_capture);
    const auto bytes = static_cast<std::ptrdiff_t>(item_count * item_bytes);
    [[maybe_unused]] const bool is_new =
        totals.reserve(bytes, on_gpu ? wanted : Memory::host, in_capture);
    stream = call_stream;
    on_device = on_gpu && wanted == Memory::device;
    host_memory = on_gpu ? Memory::pinned : Memory::host;
    if (on_device) on_host.reserve(item_count * item_bytes, Memory::pinned, false);
#if FUSECV_HAS_CUDA
    // A total is read whole, although a call fills only as much of a list as it finds.
    if (on_device && is_new) zero_async(stream, totals->region(bytes), {bytes, 1});
#endif
  }

  /// Host memory for what does not fit in the total of result number `index`.
  std::uint8_t* attachment(std::size_t index, std::size_t bytes) {
    if (attachments.size() <= index) attachments.resize(index + 1);
    attachments[index].reserve(bytes, host_memory, in_capture);
    return attachments[index]->data();
  }

  /// A dry call fills nothing, and its caller waits for the stream.
  void end(int item_count, bool dry) {
    if (dry) return turns.finish();
    turns.end();
    items = item_count;
  }

  std::size_t scratch_bytes() const {
    return first_pass->bytes() + zeroed.bytes() + phase_counters.bytes();
  }
};

}  // namespace FUSECV_MODE
}  // namespace detail

inline namespace FUSECV_MODE {

/// Holds the reductions of one call at a time. Its type is `decltype(pipeline)::Result`.
template <class... Reductions>
class Result {
  using Totals = detail::Tuple<typename Reductions::Total...>;

  template <int... Is>
  static auto values(const Totals& totals, detail::Ints<Is...> /*indices*/) {
    if constexpr (sizeof...(Is) == 1) {
      return (Reductions::value(detail::item<Is>(totals)), ...);
    } else {
      return std::make_tuple(Reductions::value(detail::item<Is>(totals))...);
    }
  }

 public:
  /// The one reduction's value, or a std::tuple of them in the pipeline's order.
  using Value =
      decltype(values(std::declval<const Totals&>(), detail::FirstInts<sizeof...(Reductions)>{}));
  static constexpr std::size_t item_bytes = sizeof(Totals);

  /// In device memory a result costs the least until it is read; in pinned memory, reading is free.
  explicit Result(Memory memory = Memory::device) {
    detail::require(memory == Memory::device || memory == Memory::pinned,
                    "a result lives in device or pinned memory");
    storage_.wanted = memory;
  }

  /// The items of the last call.
  int size() const { return detail::larger(storage_.items, 0); }

  /// Waits for the call's stream, which must still exist, and returns one item's value.
  Value get(int item = 0) {
    require_filled();
    detail::require(item >= 0 && item < size(), "there is no item ", item, " in a result of ",
                    size());
    return value_at(fetch(item, 1));
  }

  /// As get, for every item of a batch.
  std::vector<Value> get_all() {
    require_filled();
    const std::uint8_t* totals = fetch(0, size());
    std::vector<Value> all;
    all.reserve(size());
    for (int i = 0; i < size(); ++i) all.push_back(value_at(totals + i * item_bytes));
    return all;
  }

  /// The exact total of reduction `Index`, for a later kernel on the call's stream to read.
  template <int Index = 0>
  const detail::ItemType<Index, Totals>* total(int item = 0) const {
    require_filled();
    return &detail::item<Index>(reinterpret_cast<const Totals*>(storage_.totals->data())[item]);
  }

  /// The bytes that the blocks of a kernel use to combine their totals.
  std::size_t scratch_bytes() const { return storage_.scratch_bytes(); }

  detail::ResultStorage& storage() { return storage_; }

  /// The address of each reduction's total for item 0.
  Array<std::uint8_t*, sizeof...(Reductions)> addresses() const {
    Array<std::uint8_t*, sizeof...(Reductions)> first{};
    detail::for_each(detail::FirstInts<sizeof...(Reductions)>{}, [&](auto index) {
      auto& totals = *reinterpret_cast<Totals*>(storage_.totals->data());
      first[index] = reinterpret_cast<std::uint8_t*>(&detail::item<decltype(index)::value>(totals));
    });
    return first;
  }

 private:
  void require_filled() const {
    detail::require(storage_.items >= 0, "this result has not been filled by a call");
    detail::require(storage_.items == 0 || storage_.totals->data() != nullptr,
                    "this result has been moved from");
  }

  static Value value_at(const std::uint8_t* totals) {
    return values(*reinterpret_cast<const Totals*>(totals),
                  detail::FirstInts<sizeof...(Reductions)>{});
  }

  const std::uint8_t* fetch(int first, int count) {
    const detail::Area area{static_cast<std::ptrdiff_t>(count * item_bytes), 1};
    detail::Region totals = storage_.totals->region(area.row_bytes);
    totals.data += first * item_bytes;
    storage_.turns.resume(storage_.stream);
    if (storage_.on_device && count > 0) {
      detail::copy_async(storage_.stream, totals, storage_.on_host->region(area.row_bytes), area);
      totals.data = storage_.on_host->data();
    }
    detail::synchronize(storage_.stream);
    storage_.turns.finish();
    return totals.data;
  }

  detail::ResultStorage storage_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv
