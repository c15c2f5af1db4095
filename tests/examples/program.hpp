// Runs an example as a user would, from a shell.
#pragma once

#include <cstdio>
#include <filesystem>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace example_tests {

using Path = std::filesystem::path;
using Row = std::vector<std::string>;

/// A new folder, removed at the end. Its name has a space and an accent, as users' folders do.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

struct Outcome {
  int status;
  std::string output;
  std::string errors;
};

/// A bash command, with a pipe to its standard input.
class Command {
 public:
  explicit Command(const std::string& line);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  ~Command();

  void feed(const std::string& bytes);
  /// Whether standard output reaches `count` lines within half a minute.
  bool wait_for_lines(int count) const;
  /// Closes the pipe and waits.
  Outcome finish();

 private:
  Folder folder_;
  std::FILE* input_;
};

Outcome run(const std::string& line, const std::string& input = "");

/// One word for the shell, with a space on each side.
std::string word(const std::string& text);
/// A built example, as a word.
std::string example(const std::string& name);
/// One of the samples in Debian's opencv-doc.
Path sample(const std::string& name);

std::string read_file(const Path& path);
void write_file(const Path& path, const std::string& bytes);
std::string bytes_of(const cv::Mat& image);
std::vector<Row> parse_csv(const std::string& text);

/// Checks for a failure, with one line that contains `phrase`.
void check_failure(const Outcome& outcome, const std::string& phrase);

}  // namespace example_tests
