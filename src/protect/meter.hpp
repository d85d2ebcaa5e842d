#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ashtrace/base/random_source.hpp"
#include "ashtrace/protect/budget.hpp"

namespace ashtrace {

/// Amounts are in fixed point, and this is 1.
inline constexpr std::int64_t kUnit = 1 << 16;

struct Entry {
  std::uint32_t index;
  std::int64_t amount;
};

/// A vector that is a sum over people. All but `people` must follow from public values alone.
struct Query {
  std::string name;
  std::size_t size = 0;
  /// A person's entries are weighted down to this L2 norm.
  std::int64_t bound = kUnit;
  std::size_t people = 0;
  /// Appends one person's entries by rising index, from that person's data and public values alone.
  /// Called on many threads.
  std::function<void(std::size_t person, std::vector<Entry>& entries)> contribute;
};

/// Replaces `entries` with what the person adds to the sum, whose L2 norm is at most the bound.
void bounded_contribution(const Query& query, std::size_t person, std::vector<Entry>& entries);

/// A query's answer with discrete Gaussian noise. It is public.
struct Measurement {
  std::string name;
  /// Its share of its meter's budget, out of Meter::kParts.
  int parts = 0;
  std::int64_t sensitivity = 0;
  std::int64_t sigma = 0;
  std::vector<std::int64_t> values;
  /// Its share of the whole release's budget, of which its meter may have had only some.
  double share = 0;

  double value(std::size_t index) const { return static_cast<double>(values[index]) / kUnit; }
  double noise() const { return static_cast<double>(sigma) / kUnit; }
};

/// The only way from people's data to a private release: it bounds each person, adds the noise and
/// keeps the account. Whatever is measured, and however each query is chosen from earlier answers,
/// all the answers together keep the budget. docs/privacy.md has the proof.
class Meter {
 public:
  /// The budget is μ², in this many equal parts.
  static constexpr int kParts = 10000;

  /// Throws UsageError for a budget out of range.
  Meter(const Budget& budget, RandomSource& random);
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  virtual ~Meter() = default;

  double mu() const { return mu_; }
  int parts_left() const { return parts_left_; }

  /// Throws std::logic_error if fewer than `parts` are left.
  Measurement measure(const Query& query, int parts);

  /// Spends `parts` on a meter of their own, whose noise this one adds, and which it must outlive.
  /// Throws as `measure` does.
  Meter split_off(int parts);

 protected:
  /// Of the query's people, each bounded.
  virtual std::vector<std::int64_t> exact_sums(const Query& query);

  /// Given the exact sums. Tests and attacks override it to watch them.
  virtual void add_noise(const Query& query, Measurement& measurement);

 private:
  Meter(Meter& parent, int parts);
  void spend(int parts);

  double mu_;
  double share_ = 1;
  Meter* parent_ = nullptr;
  int parts_left_ = kParts;
  RandomSource* random_;
};

}  // namespace ashtrace
