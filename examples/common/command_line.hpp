// The options that the examples share, and their way of ending.
#pragma once

#include <CLI/CLI.hpp>
#include <array>
#include <csignal>
#include <fusecv/memory/runtime.hpp>
#include <iostream>
#include <optional>

#include "common/source.hpp"

namespace examples {

/// An option of one word that holds `Count` integers, such as 640x480 or 0,50,0. `form` shows the
/// word in the help, and its second character is the separator.
template <std::size_t Count, class Store>
CLI::Option* add_integers(CLI::App& app, const std::string& name, const std::string& form,
                          int least, int most, Store store, const std::string& help) {
  const auto parse = [=](const std::string& word) {
    std::istringstream text(word);
    std::array<int, Count> numbers{};
    bool valid = true;
    for (std::size_t i = 0; valid && i < Count; ++i) {
      valid = (i == 0 || text.get() == form[1]) && text >> numbers[i] && numbers[i] >= least &&
              numbers[i] <= most;
    }
    if (!valid || !text.eof()) {
      throw CLI::ValidationError(name, "expected " + form + ", each from " + std::to_string(least) +
                                           " to " + std::to_string(most) + ", but got " + word);
    }
    std::apply(store, numbers);
  };
  return app.add_option_function<std::string>(name, parse, help)->type_name(form);
}

/// `size` is an fc::Size or an optional one; so for the others.
template <class Target>
CLI::Option* add_size(CLI::App& app, const std::string& name, Target& size,
                      const std::string& help) {
  const auto store = [&size](int width, int height) { size = fc::Size{width, height}; };
  return add_integers<2>(app, name, "WxH", 1, 1 << 15, store, help);
}

template <class Target>
CLI::Option* add_rect(CLI::App& app, const std::string& name, Target& rect,
                      const std::string& help) {
  const auto store = [&rect](int x, int y, int w, int h) { rect = fc::Rect{x, y, w, h}; };
  return add_integers<4>(app, name, "x,y,w,h", 0, fc::max_image_side, store, help);
}

inline CLI::Option* add_frames(CLI::App& app, int& frames) {
  return app.add_option("--frames", frames, "The length of the generated scene")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
}

inline void add_backend(CLI::App& app, std::optional<fc::Backend>& backend) {
  const auto store = [&backend](const std::string& name) {
    backend = name == "cuda" ? fc::Backend::cuda : fc::Backend::cpu;
  };
  app.add_option_function<std::string>("--backend", store, "Default: cuda where there is a GPU")
      ->check(CLI::IsMember({"cpu", "cuda"}));
}

/// Parses, calls `body` and returns the exit status. Any failure is one line on standard error.
template <class Body>
int run(CLI::App& app, int argc, char** argv, Body body) {
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then a write error, and outputs get closed
  catch_interrupt();
  try {
    app.parse(argc, argv);
    body();
    return interrupted() ? 128 + interruption() : 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const std::exception& error) {
    const std::string message = error.what();  // OpenCV's have several lines
    std::cerr << app.get_name() << ": " << message.substr(0, message.find('\n')) << '\n';
    return 1;
  }
}

}  // namespace examples
