#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ashtrace/risk/unicity.hpp"

// Unicity by sampling, in terms that don't depend on where the people are. A person's *size* is the
// number of their points, and their *ticket* a hash of the seed and their ID.
namespace ashtrace {

/// All that it takes to decide who is drawn. Its length doesn't grow with the people.
struct Census {
  /// By size. Unless subsets are uniform, sizes stop at the most points that are asked for.
  std::vector<std::uint64_t> people;
  /// By size, up to the most points: the lowest tickets, ascending, as many as could be drawn.
  std::vector<std::vector<std::uint64_t>> tickets;

  std::uint64_t people_from(std::size_t size) const;

  /// How many tickets of this size it keeps. More people never raise it.
  std::uint64_t room(std::size_t size, const UnicityOptions& options) const;

  /// Adds that of other people.
  void add(const Census& other, const UnicityOptions& options);
};

/// Which sets of one number of points are drawn. A person's n-th set depends on their ticket, n and
/// their points alone.
struct Quota {
  std::uint32_t points = 0;
  /// People with a higher ticket give none.
  std::uint64_t last_ticket = UINT64_MAX;
  /// The last stands for all larger sizes. The ticket rounds a fraction up or down.
  std::vector<double> draws_by_size;

  std::uint64_t draws_of(std::uint64_t ticket, std::size_t size) const;
};

/// For each number of people who have a set, its owner included, how many such sets were drawn.
using CrowdSizes = std::map<std::uint32_t, std::uint64_t>;

/// People at one resolution, on this machine or on many.
class Panel {
 public:
  virtual ~Panel() = default;

  virtual const Census& census() const = 0;

  /// Draws each quota's sets and counts who has them. A crowd from `enough` up may be too low.
  virtual std::vector<CrowdSizes> poll(const std::vector<Quota>& quotas,
                                       std::uint32_t enough) const = 0;
};

/// A result for each number of points, with only its people counted.
std::vector<Unicity> count_people(const Census& census, const UnicityOptions& options);

/// At least `samples` draws: one from each of the first people who have that many points or, if
/// they are fewer, equally many from them all.
Quota quota_by_person(const Census& census, std::uint32_t points, std::uint64_t samples);

/// Whether to find how many of the people with too few points their whole trace singles out.
enum class ShortTraces { kMatched, kOnlyCounted };

/// Samples each of count_people's results that isn't exact, in one poll where it can.
void sample_unicity(const Panel& panel, const UnicityOptions& options, ShortTraces short_traces,
                    std::span<Unicity> results);

}  // namespace ashtrace
