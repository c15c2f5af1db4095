#include "common/file.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <format>
#include <stdexcept>
#include <system_error>

namespace examples {
namespace {

[[noreturn]] void fail(const char* action, const std::string& name) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), std::string(action) + " " + name);
}

FileHandle open(const std::string& path, const char* mode, std::FILE* standard) {
  if (path == "-") return {standard, [](std::FILE*) { return 0; }};
  FileHandle file(std::fopen(path.c_str(), mode), [](std::FILE* f) { return std::fclose(f); });
  if (!file) fail("cannot open", path);
  return file;
}

}  // namespace

RawReader::RawReader(const std::string& path)
    : name_(path == "-" ? "standard input" : path), file_(open(path, "rb", stdin)) {}

bool RawReader::live() const {
  struct stat status{};
  return fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode);
}

bool RawReader::read(const std::vector<Bytes>& planes) {
  std::size_t wanted = 0;
  std::size_t got = 0;
  for (const Bytes& plane : planes) {
    for (int y = 0; y < plane.height(); ++y) {
      if (got == wanted) got += std::fread(plane.row(y), 1, plane.width(), file_.get());
      wanted += plane.width();
    }
  }
  if (std::ferror(file_.get()) != 0) fail("cannot read", name_);
  if (got == 0 && frames_ == 0) throw std::runtime_error(name_ + " has no frames");
  if (got != 0 && got != wanted) {
    throw std::runtime_error(name_ + " is cut off: frame " + std::to_string(frames_) + " has " +
                             std::to_string(got) + " of its " + std::to_string(wanted) + " bytes");
  }
  ++frames_;
  return got != 0;
}

Writer::Writer(const std::string& path)
    : name_(path == "-" ? "standard output" : path), file_(open(path, "wb", stdout)) {}

void Writer::write(const void* data, std::size_t bytes) {
  if (std::fwrite(data, 1, bytes, file_.get()) != bytes || std::fflush(file_.get()) != 0) {
    fail("cannot write to", name_);
  }
}

void Writer::write(const Bytes& plane) {
  if (plane.pitch() == plane.width()) return write(plane.data(), plane.size().area());
  for (int y = 0; y < plane.height(); ++y) write(plane.row(y), plane.width());
}

std::string decimal(double value) { return std::format("{:f}", value); }

void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::equivalent(output, input, missing)) {
      throw std::runtime_error(output + " is already in use, and would be overwritten");
    }
  }
}

std::optional<Writer> open_output(const std::optional<std::string>& path,
                                  const std::vector<std::string>& inputs) {
  if (!path) return std::nullopt;
  refuse_to_overwrite(*path, inputs);
  return Writer(*path);
}

}  // namespace examples
