#include "ashtrace/risk/unicity.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/detail/enumeration.hpp"
#include "ashtrace/risk/detail/sampling.hpp"

namespace ashtrace {
namespace {

// A step of enumeration takes about a nanosecond.
constexpr std::uint64_t kCheapSteps = 30'000'000;
constexpr std::uint64_t kMostSteps = 30'000'000'000;
constexpr std::size_t kCheapRows = 250'000;

void enumerate(const detail::PointView& view, const UnicityOptions& options,
               std::span<Unicity> results) {
  if (options.method == UnicityMethod::kAuto) {
    detail::enumerate_unicity(view, options.subsets, kCheapSteps, results);
    return;
  }
  detail::enumerate_unicity(view, options.subsets, kMostSteps, results);
  for (const Unicity& result : results) {
    if (!result.is_exact && result.people > 0) {
      throw InputError(formatted(
          "there are too many sets of {} to enumerate; leave out --method exact, and raise "
          "--samples for a narrower interval",
          counted(result.points, "point", "points")));
    }
  }
}

}  // namespace

Vagueness Vagueness::parse(std::string_view text) {
  const auto refuse = [&] {
    return UsageError(
        formatted("--within must look like 300m,20min, or either part alone, not '{}'", text));
  };
  Vagueness within;
  for (std::size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(',', begin), text.size());
    const std::string part = lower_case(trim(text.substr(begin, end - begin)));
    if (part.empty() ||
        (part.ends_with('m') ? within.metres.has_value() : within.seconds.has_value())) {
      throw refuse();
    }
    if (part.ends_with('m')) {
      within.metres = parse_metres("--within", part);
    } else {
      within.seconds = std::llround(std::min(parse_seconds("--within", part), 1e15));
    }
  }
  return within;
}

Subsets parse_subsets(std::string_view text) {
  return parse_choice<Subsets>("--subsets", text,
                               {{"person", Subsets::kPerPerson}, {"uniform", Subsets::kUniform}});
}

UnicityMethod parse_unicity_method(std::string_view text) {
  return parse_choice<UnicityMethod>("--method", text,
                                     {{"auto", UnicityMethod::kAuto},
                                      {"exact", UnicityMethod::kExact},
                                      {"sample", UnicityMethod::kSample}});
}

void UnicityOptions::check() const {
  if (points.empty()) {
    throw UsageError("--points needs at least one number");
  }
  for (const int count : points) {
    check_range("--points", count, 1, 100);
  }
  check_range("--samples", samples, 1, 1e6);
  check_range("--amount-resolution", knowledge.amount_resolution, 0, 0.99);
  check_range("--within, in metres,", knowledge.within.metres.value_or(0), 0, 1e6);
  check_range("--within, in seconds,", knowledge.within.seconds.value_or(0), 0, 1e9);
  if (knowledge.within.seconds && knowledge.slot.is_none()) {
    throw UsageError("--within gives a time, and --slot none says that times are not known");
  }
  if (knowledge.within.is_set() && subsets == Subsets::kUniform) {
    throw UsageError("--subsets uniform counts distinct sets, which --within leaves undefined");
  }
}

bool UnicityOptions::enumerates(std::uint64_t rows) const {
  return method == UnicityMethod::kExact || (method == UnicityMethod::kAuto && rows <= kCheapRows);
}

std::vector<Unicity> measure_unicity(const Records& records, const UnicityOptions& options) {
  options.check();
  const detail::KnownPoints known(records, options.knowledge);
  const detail::Lottery lottery(records, options.seed);
  const detail::ViewPanel panel(known.view, lottery, options);
  std::vector<Unicity> results = count_people(panel.census(), options);
  if (options.enumerates(known.view.rows())) {
    enumerate(known.view, options, results);
  }
  sample_unicity(panel, options, ShortTraces::kMatched, results);
  return results;
}

}  // namespace ashtrace
