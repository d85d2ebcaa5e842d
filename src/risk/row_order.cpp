#include "ashtrace/risk/row_order.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <functional>
#include <numeric>

namespace ashtrace {
namespace {

using End = Record Trip::*;

/// Chance gives so large an excess under once in 30,000 times.
bool is_beyond_chance(double excess, double variance) {
  return excess > 4 * std::sqrt(variance) + 2;
}

/// No figure tells times apart more finely than by the minute.
bool are_times_coarse(const std::vector<Trip>& rows) {
  std::optional<Seconds> origin;
  Seconds step = 0;
  for (const Trip& trip : rows) {
    if (trip.start.time != kNoTime) {
      origin = origin.value_or(trip.start.time);
      step = std::gcd(step, trip.start.time - *origin);
      if (step > 0 && step <= kMinute) {
        return false;
      }
    }
  }
  return true;
}

/// Whether neighbours share a time, or rise or fall, more than in a shuffle. Of a single slot, that
/// can't be ruled out.
bool run_by_time(const std::vector<Trip>& rows, End end) {
  boost::unordered_flat_map<std::uint32_t, double> rows_at;
  double rises = 0;
  double falls = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t time = (rows[i].*end).time;
    ++rows_at[time];
    rises += i > 0 && time > (rows[i - 1].*end).time ? 1 : 0;
    falls += i > 0 && time < (rows[i - 1].*end).time ? 1 : 0;
  }
  if (rises == 0 || falls == 0) {
    return end == &Trip::start || rows_at.size() > 1;
  }
  const auto count = static_cast<double>(rows.size());
  std::uint64_t pairs = 0;
  for (const auto& [time, own] : rows_at) {
    pairs += static_cast<std::uint64_t>(own * (own - 1));
  }
  const double by_chance = static_cast<double>(pairs) / count;
  return is_beyond_chance(count - 1 - rises - falls - by_chance,
                          by_chance * (1 - by_chance / count)) ||
         is_beyond_chance(std::abs(rises - falls), rises + falls);
}

bool follow_riders(const Trips& trips) {
  const std::vector<Trip>& rows = trips.rows;
  std::vector<std::uint32_t> starts(trips.places.size());
  std::vector<std::uint32_t> ends(trips.places.size());
  double chained = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto [start, end] = rows[i];
    if (start.place != kUnseen) {
      ++starts[start.place];
    }
    if (end.place != kUnseen && end.place != start.place) {
      ++ends[end.place];
      // Riders' trips may run forward or back in time.
      chained += i + 1 < rows.size() && rows[i + 1].start.place == end.place ? 0.5 : 0;
      chained += i > 0 && rows[i - 1].start.place == end.place ? 0.5 : 0;
    }
  }
  const auto count = static_cast<double>(rows.size());
  const double by_chance =
      std::inner_product(starts.begin(), starts.end(), ends.begin(), 0.0, std::plus(),
                         [](double one, double other) { return one * other; }) /
      count;
  // Trips of one slot meet a little more often than any two do.
  return is_beyond_chance(chained - 2 * by_chance - 0.02 * count, by_chance + 1);
}

/// Compares a row with the one before it.
using Comparison = std::function<std::partial_ordering(std::size_t row)>;

/// Those by which a program may have sorted: IDs and names as text or as numbers, and coordinates.
std::vector<Comparison> usual_comparisons(const Trips& trips) {
  const auto by = [](auto key) -> Comparison {
    return [key](std::size_t row) { return key(row) <=> key(row - 1); };
  };
  const auto as_number = [](const std::vector<std::string>& texts, std::uint32_t code) {
    return std::pair(code < texts.size() ? texts[code].size() : 0, code);
  };
  std::vector<Comparison> all{
      by([&trips](std::size_t row) { return trips.riders[row]; }),
      by([=, &trips](std::size_t row) { return as_number(trips.people, trips.riders[row]); }),
      by([&trips](std::size_t row) { return trips.rows[row].end.time; })};
  for (const End end : {&Trip::start, &Trip::end}) {
    const auto place = [end, &trips](std::size_t row) { return (trips.rows[row].*end).place; };
    all.push_back(by(place));
    all.push_back(
        by([=, &trips](std::size_t row) { return as_number(trips.places.names, place(row)); }));
    for (const auto axis : {&Position::north, &Position::east}) {
      all.push_back(by([=, &trips](std::size_t row) {
        const std::vector<Position>& positions = trips.places.positions;
        return place(row) < positions.size() ? positions[place(row)].*axis : 0.0;
      }));
    }
  }
  return all;
}

/// Whether one column after another accounts for the order of neighbours that share a time. One
/// pair in ten may go the other way, as alphabets differ.
bool are_ties_sorted(const Trips& trips) {
  constexpr std::size_t kFewestToTell = 20;
  std::vector<std::size_t> ties;
  for (std::size_t row = 1; row < trips.rows.size(); ++row) {
    const Trip& last = trips.rows[row - 1];
    if (trips.rows[row].start.time == last.start.time &&
        (trips.riders[row] != trips.riders[row - 1] || trips.rows[row] != last)) {
      ties.push_back(row);
    }
  }
  const std::vector<Comparison> comparisons = usual_comparisons(trips);
  while (ties.size() >= kFewestToTell) {
    const auto rule = std::ranges::find_if(comparisons, [&](const Comparison& compare) {
      std::size_t rises = 0;
      std::size_t falls = 0;
      for (const std::size_t row : ties) {
        const std::partial_ordering order = compare(row);
        rises += std::is_gt(order) ? 1 : 0;
        falls += std::is_lt(order) ? 1 : 0;
      }
      return 10 * std::min(rises, falls) < rises + falls;
    });
    if (rule == comparisons.end()) {
      return false;
    }
    std::erase_if(ties, [&](std::size_t row) { return std::is_neq((*rule)(row)); });
  }
  return true;
}

}  // namespace

OrderLeak find_order_leak(const Trips& trips, std::uint64_t groups) {
  const std::vector<Trip>& rows = trips.rows;
  const bool has_ids = !trips.people.empty();
  std::uint64_t runs = 1;
  for (std::size_t row = 1; row < rows.size() && !has_ids; ++row) {
    runs += rows[row] != rows[row - 1] ? 1 : 0;
  }
  if (2 * runs > rows.size() && !has_ids && follow_riders(trips)) {
    return OrderLeak::kRiders;
  }
  const bool is_in_doubt = are_times_coarse(rows) &&
                           (has_ids ? !are_ties_sorted(trips) : runs > groups) &&
                           (run_by_time(rows, &Trip::start) || run_by_time(rows, &Trip::end));
  return is_in_doubt ? OrderLeak::kTimes : OrderLeak::kNoSign;
}

}  // namespace ashtrace
