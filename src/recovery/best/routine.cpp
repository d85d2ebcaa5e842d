#include "ashtrace/recovery/best/routine.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace ashtrace::best {
namespace {

/// How many days a routine is learned from, at most.
constexpr std::size_t kWindowDays = 14;

struct Visits {
  PlaceId place;
  std::uint32_t slots = 0;
  std::uint32_t stays = 0;
  /// The last day on which the track was here.
  std::uint32_t day = 0;
  /// Phases: of that day, and those on more than 0, 1, 2 and 3 days before it.
  std::uint64_t today = 0;
  std::array<std::uint64_t, 4> on_days{};

  void close_day() {
    for (std::size_t more = on_days.size() - 1; more > 0; --more) {
      on_days[more] |= on_days[more - 1] & today;
    }
    on_days[0] |= std::exchange(today, 0);
  }
};

/// Adds up one track's stays by place.
class Diary {
 public:
  void read(const Town& town, std::span<const PlaceId> path, std::size_t left_out, PlaceId home) {
    rank_of_.resize(town.sites.size());
    visits_.clear();
    visits_to(home);
    moves.clear();
    const std::size_t days = std::min(town.days.size(), kWindowDays);
    const std::size_t first =
        std::min(left_out - std::min(left_out, days / 2), town.days.size() - days);
    for (std::size_t day = first; day < first + days; ++day) {
      if (day != left_out) {
        read_day(town, path, day);
      }
    }
  }

  /// The home comes first.
  std::span<const Visits> most_visited(std::size_t most) {
    if (visits_.size() > most) {
      std::ranges::partial_sort(
          visits_.begin() + 1, visits_.begin() + most, visits_.end(), {},
          [](const Visits& visits) { return std::pair(~visits.slots, visits.place); });
      visits_.resize(most);
    }
    std::ranges::for_each(visits_, &Visits::close_day);
    return visits_;
  }

  std::vector<std::pair<PlaceId, PlaceId>> moves;

 private:
  Visits& visits_to(PlaceId place) {
    std::uint32_t& rank = rank_of_[place];
    if (rank >= visits_.size() || visits_[rank].place != place) {
      rank = visits_.size();
      visits_.emplace_back(place);
    }
    return visits_[rank];
  }

  void read_day(const Town& town, std::span<const PlaceId> path, std::size_t day) {
    const SlotId end = town.days.starts[day + 1];
    PlaceId before = kUnseen;
    for (SlotId slot = town.days.starts[day]; slot < end;) {
      const PlaceId place = path[slot];
      const SlotId arrival = slot;
      std::uint64_t hours = 0;
      for (; slot < end && path[slot] == place; ++slot) {
        hours |= std::uint64_t{1} << town.phase[slot];
      }
      if (place == kUnseen) {
        continue;
      }
      Visits& visits = visits_to(place);
      if (std::exchange(visits.day, day) != day) {
        visits.close_day();
      }
      visits.slots += slot - arrival;
      visits.stays += 1;
      visits.today |= hours;
      if (before != kUnseen && before != place) {
        moves.emplace_back(before, place);
      }
      before = place;
    }
  }

  std::vector<Visits> visits_;
  /// Where each place is among the visits, if it is; never cleared.
  std::vector<std::uint32_t> rank_of_;
};

Kind kind_of(const Visits& visits) {
  if (2 * visits.slots < 3 * visits.stays) {
    return kPassing;
  }
  return visits.slots < 5 * visits.stays ? kShortStay : kLongStay;
}

}  // namespace

Routine::Routine(const Town& town, std::span<const PlaceId> path, std::size_t day, PlaceId home,
                 std::span<const Route> home_routes) {
  thread_local Diary diary;
  diary.read(town, path, day, home);
  places.fill(kUnseen);
  count = 0;
  for (const Visits& visits : diary.most_visited(kMostHaunts - kMostRoutes)) {
    places[count] = visits.place;
    haunts[count] = {
        .hours = {visits.on_days[0], visits.on_days[1], visits.on_days[3]},
        .returns = static_cast<std::uint16_t>(count == 0 ? 0 : std::min(visits.stays - 1, 1000U)),
        .kind = count == 0 ? kHome : kind_of(visits)};
    ++count;
  }
  for (const Route& route : home_routes) {
    if (haunt_at(route.place) == kElsewhere) {
      places[count] = route.place;
      haunts[count++].kind = kRouted;
    }
    routes += haunts[haunt_at(route.place)].route = static_cast<std::uint8_t>(100 * route.strength);
  }
  for (const auto& [from, to] : diary.moves) {
    haunts[haunt_at(from)].sequels |= 1U << haunt_at(to);
  }
  haunts[kElsewhere] = {};
  haunts[kNowhere] = {.kind = kAbsence};
  for (Haunt& haunt : std::span(haunts).first(count)) {
    haunt.sequels &= ~(1U << kElsewhere);
    haunt.sequel_count = std::popcount(haunt.sequels);
  }
  for (Haunt& haunt : std::span(haunts).subspan(1, count - 1)) {
    haunt.is_away = 1;
    returns += haunt.returns;
    for (std::uint64_t hours : haunt.hours) {
      for (; hours != 0; hours &= hours - 1) {
        ++levels[std::countr_zero(hours)];
      }
    }
  }
}

}  // namespace ashtrace::best
