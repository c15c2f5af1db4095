// Files and standard streams whose every failure is an exception that names them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <fusecv/memory/view.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace examples {

/// Rows of bytes: one plane of a frame.
using Bytes = fusecv::ImageView<fusecv::Gray8>;
using FileHandle = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Headerless frames, plane after plane with no padding, as `ffmpeg -f rawvideo` writes them.
class RawReader {
 public:
  /// "-" is standard input.
  explicit RawReader(const std::string& path);

  /// Whether it is anything but a regular file.
  bool live() const;
  /// Returns false at the end. Throws if that falls inside a frame, or before the first.
  bool read(const std::vector<Bytes>& planes);

 private:
  std::string name_;
  FileHandle file_;
  std::int64_t frames_ = 0;
};

/// Each write is flushed, so whoever reads the other end of a pipe gets it at once.
class Writer {
 public:
  /// "-" is standard output.
  explicit Writer(const std::string& path);

  void write(const void* data, std::size_t bytes);
  void write(const std::string& text) { write(text.data(), text.size()); }
  void write(const Bytes& plane);

 private:
  std::string name_;
  FileHandle file_;
};

/// A CSV field with six decimals.
std::string decimal(double value);

/// Throws if writing `output` would destroy one of the inputs.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

/// The writer for an option that may not have been given. It must not be one of the inputs.
std::optional<Writer> open_output(const std::optional<std::string>& path,
                                  const std::vector<std::string>& inputs);

}  // namespace examples
