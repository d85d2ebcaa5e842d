#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ashtrace/protect/meter.hpp"

// A mechanism over people who are in several parts, each person in one. Its queries follow from the
// measurements so far, so each part finds the next by running the same mechanism on those.
namespace ashtrace {

/// All of it is public.
struct NextQuery {
  Budget budget;
  /// The values of each measurement so far.
  std::vector<std::vector<std::int64_t>> earlier;
  std::string name;
  std::size_t size = 0;
  std::int64_t bound = 0;
};

/// The exact sums that aren't zero, by rising index. They have no noise, and are not public.
struct PartSums {
  std::vector<std::uint32_t> indices;
  std::vector<std::int64_t> sums;

  void add(const PartSums& other);
};

/// Runs `mechanism` on one part's people as far as the query. Draws no noise.
PartSums sum_part(const NextQuery& query, const std::function<void(Meter&)>& mechanism);

/// For the mechanism to be run with no people: it takes each query's sums from the parts instead,
/// and adds its noise once.
class MeterOverParts : public Meter {
 public:
  using SumParts = std::function<PartSums(const NextQuery&)>;

  MeterOverParts(const Budget& budget, RandomSource& random, SumParts sum_parts);

 protected:
  std::vector<std::int64_t> exact_sums(const Query& query) override;
  void add_noise(const Query& query, Measurement& measurement) override;

 private:
  SumParts sum_parts_;
  NextQuery next_;
};

}  // namespace ashtrace
