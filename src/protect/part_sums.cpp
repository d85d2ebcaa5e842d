#include "ashtrace/protect/part_sums.hpp"

#include <stdexcept>
#include <utility>

namespace ashtrace {
namespace {

/// Ends the mechanism once the sums are known.
struct Summed {
  PartSums sums;
};

class ReplayingMeter : public Meter {
 public:
  ReplayingMeter(const NextQuery& next, RandomSource& unused)
      : Meter(next.budget, unused), next_(next) {}

 protected:
  std::vector<std::int64_t> exact_sums(const Query& query) override {
    if (replayed_ < next_.earlier.size()) {
      return next_.earlier[replayed_++];
    }
    if (query.name != next_.name || query.size != next_.size) {
      throw std::logic_error("a part has come to another query than the one that was asked");
    }
    // The noise is scaled to this bound, so it must hold even if this machine rounds differently.
    Query bounded = query;
    bounded.bound = next_.bound;
    const std::vector<std::int64_t> all = Meter::exact_sums(bounded);
    PartSums sums;
    for (std::uint32_t index = 0; index < all.size(); ++index) {
      if (all[index] != 0) {
        sums.indices.push_back(index);
        sums.sums.push_back(all[index]);
      }
    }
    throw Summed{std::move(sums)};
  }

  void add_noise(const Query& /*query*/, Measurement& /*measurement*/) override {}

 private:
  const NextQuery& next_;
  std::size_t replayed_ = 0;
};

}  // namespace

void PartSums::add(const PartSums& other) {
  const PartSums own = std::exchange(*this, {});
  const auto take = [&](const PartSums& from, std::size_t entry) {
    if (indices.empty() || indices.back() != from.indices[entry]) {
      indices.push_back(from.indices[entry]);
      sums.push_back(0);
    }
    sums.back() += from.sums[entry];
  };
  for (std::size_t one = 0, two = 0; one < own.sums.size() || two < other.sums.size();) {
    if (two == other.sums.size() ||
        (one < own.sums.size() && own.indices[one] < other.indices[two])) {
      take(own, one++);
    } else {
      take(other, two++);
    }
  }
}

PartSums sum_part(const NextQuery& query, const std::function<void(Meter&)>& mechanism) {
  RandomSource unused = RandomSource::secure();
  ReplayingMeter meter(query, unused);
  try {
    mechanism(meter);
  } catch (Summed& summed) {
    return std::move(summed.sums);
  }
  throw std::logic_error("the mechanism ended before the query that was asked");
}

MeterOverParts::MeterOverParts(const Budget& budget, RandomSource& random, SumParts sum_parts)
    : Meter(budget, random), sum_parts_(std::move(sum_parts)), next_{budget} {}

std::vector<std::int64_t> MeterOverParts::exact_sums(const Query& query) {
  next_.name = query.name;
  next_.size = query.size;
  next_.bound = query.bound;
  const PartSums sums = sum_parts_(next_);
  std::vector<std::int64_t> all(query.size);
  for (std::size_t entry = 0; entry < sums.sums.size(); ++entry) {
    all.at(sums.indices[entry]) = sums.sums[entry];
  }
  return all;
}

void MeterOverParts::add_noise(const Query& query, Measurement& measurement) {
  Meter::add_noise(query, measurement);
  if (parts_left() > 0) {
    next_.earlier.push_back(measurement.values);
  }
}

}  // namespace ashtrace
