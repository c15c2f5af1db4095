#include "harness/task.hpp"

#include <map>

namespace bench {
namespace {

auto& catalogue() {
  static std::map<std::string, std::map<std::string, Entry>> by_implementation;
  return by_implementation;
}

}  // namespace

Factory item_by_item(Factory single) {
  return [single = std::move(single)](const Setup& setup) {
    const int items = setup.items;
    const bool on_gpu = setup.stream != nullptr;  // where reading a result would wait for it
    const auto task =
        std::make_shared<Task>(single({setup.images.item(0, items), 1, setup.stream}));
    const auto all = std::make_shared<Numbers>();
    const auto run = [=](const Images& images) {
      all->clear();
      for (int i = 0; i < items; ++i) {
        task->run(images.item(i, items));
        if (on_gpu || !task->numbers) continue;
        for (const double number : task->numbers()) all->push_back(number);
      }
    };
    return Task{run, [all] { return *all; }};
  };
}

Registration::Registration(const std::string& implementation, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) catalogue()[implementation].emplace(entry.job, entry);
}

std::vector<std::string> implementations() {
  std::vector<std::string> names;
  for (const auto& implementation : catalogue()) names.push_back(implementation.first);
  return names;
}

const Entry* find_entry(const std::string& implementation, const std::string& job) {
  const auto entries = catalogue().find(implementation);
  if (entries == catalogue().end()) return nullptr;
  const auto entry = entries->second.find(job);
  return entry == entries->second.end() ? nullptr : &entry->second;
}

}  // namespace bench
