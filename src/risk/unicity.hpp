#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/base/interval.hpp"
#include "ashtrace/model/records.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

/// How far off an observer may be. A part that is set takes over from the places or the slots.
struct Vagueness {
  std::optional<double> metres;
  std::optional<Seconds> seconds;

  /// "300m,20min", or either part alone. Throws UsageError.
  static Vagueness parse(std::string_view text);

  bool is_set() const { return metres || seconds; }
};

/// What the adversary knows of a point. Amounts and known columns count if the records have them.
struct Knowledge {
  SlotLength slot;
  Vagueness within;
  /// A bin of amounts reaches this share of its middle to either side; 0 for exact amounts.
  double amount_resolution = 0.5;
};

/// Which sets of known points unicity is a share of.
enum class Subsets {
  /// A person is picked uniformly, then their points (de Montjoye et al., 2013).
  kPerPerson,
  /// Every distinct set that someone has counts once (Achara et al., 2015).
  kUniform,
};

enum class UnicityMethod {
  /// Enumerates where that is cheap, and samples elsewhere.
  kAuto,
  /// Enumerates, or throws InputError.
  kExact,
  kSample,
};

/// "person" or "uniform", and "auto", "exact" or "sample". Both throw UsageError.
Subsets parse_subsets(std::string_view text);
UnicityMethod parse_unicity_method(std::string_view text);

struct UnicityOptions {
  /// How many points are known, each from 1 to 100. Results are in ascending order of these.
  std::vector<int> points{1, 2, 3, 4};
  Knowledge knowledge;
  Subsets subsets = Subsets::kPerPerson;
  UnicityMethod method = UnicityMethod::kAuto;
  /// The default keeps a 95% interval within one percentage point of its estimate.
  std::uint64_t samples = 10000;
  std::uint64_t seed = 0;

  /// Throws UsageError. Every analysis calls it; call it sooner to fail before a long read.
  void check() const;

  /// Whether enumeration is tried on this many rows.
  bool enumerates(std::uint64_t rows) const;
};

struct Unicity {
  int points = 0;
  /// The share singled out. If `people` is 0 it is undefined, and the interval is [0, 1].
  Interval share;
  bool is_exact = false;
  /// How many sets of points were drawn; 0 if exact.
  std::uint64_t samples = 0;
  /// People with at least this many points: those whom `share` is about.
  std::uint64_t people = 0;
  std::uint64_t people_with_fewer = 0;
  /// Those of the latter whom their whole trace singles out.
  std::uint64_t fewer_singled_out = 0;
  /// False where they are so many that it was scaled up from a sample of them.
  bool is_fewer_exact = true;
};

/// The chance that p of a person's points are nobody else's, at the records' own places.
std::vector<Unicity> measure_unicity(const Records& records, const UnicityOptions& options);

}  // namespace ashtrace
