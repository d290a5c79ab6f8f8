#include "check/schedule.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace tufa::core {
namespace {

// Takes each file as far as it can go, and again when what it waits for is done.
class Scheduler {
 public:
  explicit Scheduler(LinkedFiles& linked) : files_(linked.files), progress_(files_.size()), ready_(files_.size()) {
    std::iota(ready_.rbegin(), ready_.rend(), size_t{0});
  }

  std::vector<const FileStatement*> run() {
    for (size_t unfinished = 0;;) {
      while (!ready_.empty()) {
        const size_t file = ready_.back();
        ready_.pop_back();
        advance(file);
      }
      while (unfinished < files_.size() && is_finished(unfinished)) ++unfinished;
      if (unfinished == files_.size()) return std::move(order_);
      break_cycle(cycle_from(unfinished));
    }
  }

 private:
  struct Progress {
    size_t statement = 0;
    size_t wait = 0;
  };

  bool is_finished(size_t file) const { return progress_[file].statement == files_[file].size(); }
  FileStatement& next_of(size_t file) { return files_[file][progress_[file].statement]; }
  const Wait& wait_of(size_t file) { return next_of(file).waits[progress_[file].wait]; }

  void advance(size_t file) {
    for (Progress& progress = progress_[file]; !is_finished(file); progress = {progress.statement + 1, 0}) {
      const FileStatement& statement = next_of(file);
      for (; progress.wait < statement.waits.size(); ++progress.wait) {
        const FileStatement* awaited = wait_of(file).statement;
        if (progress_[awaited->file].statement <= awaited->index) return waiting_[awaited].push_back(file);
      }
      order_.push_back(&statement);
      if (const auto waiting = waiting_.extract(&statement))
        ready_.insert(ready_.end(), waiting.mapped().rbegin(), waiting.mapped().rend());
    }
  }

  // No file can go on, so following the waits must come round. It starts at its first file.
  std::vector<size_t> cycle_from(size_t file) {
    std::vector<size_t> path;
    std::unordered_map<size_t, size_t> positions;
    for (; positions.emplace(file, path.size()).second; file = wait_of(file).statement->file) path.push_back(file);
    path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(positions[file]));
    std::ranges::rotate(path, std::ranges::min_element(path));
    return path;
  }

  void break_cycle(const std::vector<size_t>& cycle) {
    const auto yielding = std::ranges::find_if(cycle, [&](size_t file) { return !wait_of(file).is_needed; });
    if (yielding != cycle.end()) {
      ++progress_[*yielding].wait;
      return ready_.push_back(*yielding);
    }
    FileStatement& statement = next_of(cycle[0]);
    for (const size_t file : cycle) statement.cycle.push_back(wait_of(file));
    progress_[cycle[0]].wait = statement.waits.size();
    ready_.push_back(cycle[0]);
  }

  std::vector<std::vector<FileStatement>>& files_;
  std::vector<Progress> progress_;
  std::vector<size_t> ready_;
  std::unordered_map<const FileStatement*, std::vector<size_t>> waiting_;
  std::vector<const FileStatement*> order_;
};

}  // namespace

std::vector<const FileStatement*> schedule(LinkedFiles& linked) { return Scheduler(linked).run(); }

}  // namespace tufa::core
