// The scratch of captured calls. Nothing can order a graph's replays with other calls or other
// graphs, so each graph has its own.
#pragma once

#include <fusecv/memory/buffer.hpp>
#include <fusecv/memory/capture_cuda.hpp>
#include <list>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// Freeing would wait for the device, so what a destroyed graph had is kept for the next one.
class GraphScratch {
 public:
  /// For the request number `position` of a call that is being captured on `stream`.
  const Buffer& take(Stream stream, std::size_t position, std::size_t bytes) {
    const Capture capture = capture_of(stream);
    last_ = find(bytes, [&](const Piece& piece) {
      // Calls that follow each other in one graph can share.
      return !piece.graph.expired() && piece.capture == capture.id && piece.stream == stream &&
             piece.position == position;
    });
    if (last_ != nullptr) return last_->buffer;

    last_ = find(bytes, [](const Piece& piece) { return piece.graph.expired(); });
    if (last_ == nullptr) {
      const RelaxedCapture relaxed;
      last_ = &pieces_.emplace_back(Piece{Buffer(bytes, Memory::device)});
    }
    last_->graph = watch(capture.graph);
    last_->capture = capture.id;
    last_->stream = stream;
    last_->position = position;
    last_->sources.clear();
    return last_->buffer;
  }

  /// A copy of host bytes that lasts as long as the piece last taken: a graph reads the source of
  /// an upload at every replay.
  std::uint8_t* keep(const std::uint8_t* data, std::size_t bytes) {
    return last_->sources.emplace_back(data, data + bytes).data();
  }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const Piece& piece : pieces_) total += piece.buffer.bytes();
    return total;
  }

 private:
  struct Piece {
    Buffer buffer;
    std::weak_ptr<void> graph{};
    std::uint64_t capture = 0;
    Stream stream = nullptr;
    std::size_t position = 0;
    std::vector<std::vector<std::uint8_t>> sources{};
  };

  /// The smallest piece that is large enough, among those that suit.
  template <class Suits>
  Piece* find(std::size_t bytes, Suits suits) {
    Piece* best = nullptr;
    for (Piece& piece : pieces_) {
      if (piece.buffer.bytes() < bytes || !suits(piece)) continue;
      if (best == nullptr || piece.buffer.bytes() < best->buffer.bytes()) best = &piece;
    }
    return best;
  }

  std::list<Piece> pieces_;
  Piece* last_ = nullptr;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
