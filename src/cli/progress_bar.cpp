#include "ashtrace/cli/progress_bar.hpp"

#include <unistd.h>

#include <chrono>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <memory>

#include "ashtrace/base/progress.hpp"

namespace ashtrace::cli {
namespace {

/// Fine enough for the time left to be known early in a long stage.
constexpr std::size_t kTicks = 10'000;

class Bar {
 public:
  void update(std::string_view stage, double done) {
    namespace option = indicators::option;
    const auto now = std::chrono::steady_clock::now();
    if (done >= 1) {
      std::cerr << "\r\033[K" << std::flush;
      bar_.reset();
    } else if (!bar_) {
      bar_ = std::make_unique<indicators::ProgressBar>(
          option::BarWidth{20}, option::MaxProgress{kTicks},
          option::PrefixText{std::string(stage) + ' '}, option::ShowPercentage{true},
          option::ShowElapsedTime{true}, option::ShowRemainingTime{true},
          option::Stream{std::cerr});
      drawn_ = now;
    } else if (now - drawn_ > std::chrono::milliseconds(250)) {
      bar_->set_progress(static_cast<std::size_t>(kTicks * done));
      drawn_ = now;
    }
  }

 private:
  std::unique_ptr<indicators::ProgressBar> bar_;
  std::chrono::steady_clock::time_point drawn_;
};

}  // namespace

void show_progress_on_terminal() {
  if (isatty(STDERR_FILENO) != 0) {
    set_progress_listener([bar = std::make_shared<Bar>()](std::string_view stage, double done) {
      bar->update(stage, done);
    });
  }
}

}  // namespace ashtrace::cli
