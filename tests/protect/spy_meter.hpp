#pragma once

#include "ashtrace/protect/meter.hpp"

namespace ashtrace::testing {

/// Keeps the exact sums. Given another run's answers, it gives those, so that it is asked the same
/// queries, as the proof of composition has it.
class SpyMeter : public Meter {
 public:
  SpyMeter(const Budget& budget, RandomSource& random, std::vector<Measurement> answers = {})
      : Meter(budget, random), answers_(std::move(answers)) {}

  std::vector<Measurement> exact;

 protected:
  void add_noise(const Query& query, Measurement& measurement) override {
    exact.push_back(measurement);
    if (answers_.empty()) {
      Meter::add_noise(query, measurement);
    } else {
      measurement.values = answers_.at(exact.size() - 1).values;
    }
  }

 private:
  std::vector<Measurement> answers_;
};

}  // namespace ashtrace::testing
