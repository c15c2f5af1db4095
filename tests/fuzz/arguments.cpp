// An example's option parser, on any words. Its main is renamed and unused, so the rest is left
// out.
#define main static example_main [[maybe_unused]]
#include EXAMPLE_MAIN  // NOLINT(bugprone-suspicious-include)
#undef main

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream line({data, data + size});
  std::vector<std::string> words(std::istream_iterator<std::string>(line), {});
  std::reverse(words.begin(), words.end());  // as CLI11 takes them

  CLI::App app;
  examples::Options options;
  examples::add_options(app, options);
  try {
    app.parse(words);
  } catch (const CLI::ParseError&) {
    return 0;
  }
  if (options.size) fusecv::detail::check_size(*options.size);
  if (options.frames < 1 || (options.size && options.size->empty())) std::abort();
  return 0;
}
