#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "program.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <utility>

namespace example_tests {
namespace {

long count_lines(const std::string& text) { return std::count(text.begin(), text.end(), '\n'); }

}  // namespace

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "fusecv vidéos XXXXXX";
  REQUIRE(mkdtemp(name.data()) != nullptr);
  path_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Command::Command(const std::string& line) {
  // A handler, unlike SIG_IGN, is not inherited: the command starts with SIGPIPE as users have it.
  std::signal(SIGPIPE, [](int /*signal*/) {});
  const std::string redirected = "bash -o pipefail -c" + word(line) + ">" +
                                 word(folder_ / "output") + "2>" + word(folder_ / "errors");
  input_ = popen(redirected.c_str(), "we");  // NOLINT(bugprone-command-processor): as users do
  REQUIRE(input_ != nullptr);
}

Command::~Command() {
  if (input_ != nullptr) pclose(input_);
}

void Command::feed(const std::string& bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), input_);
  std::fflush(input_);
}

bool Command::wait_for_lines(int count) const {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (count_lines(read_file(folder_ / "output")) >= count) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

Outcome Command::finish() {
  const int status = pclose(std::exchange(input_, nullptr));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(folder_ / "output"), read_file(folder_ / "errors")};
}

Outcome run(const std::string& line, const std::string& input) {
  Command command(line);
  command.feed(input);
  return command.finish();
}

std::string word(const std::string& text) {
  std::string quoted = " '";
  for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "' ";
}

std::string example(const std::string& name) { return word(Path(EXAMPLES_FOLDER) / name); }

Path sample(const std::string& name) {
  Path path = Path(SAMPLES_FOLDER) / name;
  REQUIRE_MESSAGE(exists(path), "install opencv-doc for ", name);
  return path;
}

std::string read_file(const Path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(const Path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string bytes_of(const cv::Mat& image) {
  const cv::Mat dense = image.isContinuous() ? image : image.clone();
  return {dense.ptr<char>(), dense.total() * dense.elemSize()};
}

std::vector<Row> parse_csv(const std::string& text) {
  std::vector<Row> rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line + ",");
    Row& row = rows.emplace_back();
    for (std::string field; std::getline(fields, field, ',');) row.push_back(field);
  }
  return rows;
}

void check_failure(const Outcome& outcome, const std::string& phrase) {
  INFO("expected \"", phrase, "\" in: ", outcome.errors);
  CHECK(outcome.status == 1);
  CHECK(count_lines(outcome.errors) == 1);
  CHECK(outcome.errors.contains(phrase));
}

}  // namespace example_tests
