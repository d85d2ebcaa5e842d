#include "ashtrace/recovery/best/routine.hpp"

#include <algorithm>
#include <bit>
#include <functional>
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
  /// Phases: of that day, and those on more than 0, 1, 2 and 3 days.
  std::uint64_t today = 0;
  std::array<std::uint64_t, 4> on_days{};

  void add(std::uint32_t on_day, std::uint32_t length, std::uint64_t phases) {
    today = std::exchange(day, on_day) == on_day ? today : 0;
    const std::uint64_t fresh = phases & ~today;
    for (std::size_t more = on_days.size() - 1; more > 0; --more) {
      on_days[more] |= on_days[more - 1] & fresh;
    }
    on_days[0] |= fresh;
    today |= phases;
    slots += length;
    stays += 1;
  }
};

/// Adds up one track's stays by place.
class Diary {
 public:
  void read(const Town& town, std::span<const Itinerary> all, std::size_t left_out, PlaceId home) {
    rank_of_.resize(town.sites.size());
    haunt_of_.resize(town.sites.size());
    visits_.clear();
    visits_to(home);
    moves_.clear();
    const std::size_t days = std::min(town.days.size(), kWindowDays);
    const std::size_t first =
        std::min(left_out - std::min(left_out, days / 2), town.days.size() - days);
    for (std::size_t day = first; day < first + days; ++day) {
      if (day != left_out) {
        read_day(town, all[day], day);
      }
    }
  }

  /// The home comes first.
  std::span<const Visits> most_visited(std::size_t most) {
    if (visits_.size() > most) {
      std::ranges::nth_element(
          visits_.begin() + 1, visits_.begin() + most, visits_.end(), {},
          [](const Visits& visits) { return std::pair(~visits.slots, visits.place); });
      visits_.resize(most);
    }
    return visits_;
  }

  void mark_sequels(Routine& routine) {
    for (std::size_t rank = 0; rank < routine.count(); ++rank) {
      haunt_of_[routine.places[rank]] = Routine::kAtHome + rank;
    }
    for (const auto& [from, to] : moves_) {
      routine.haunts[haunt_of_[from]].sequels |= 1U << haunt_of_[to];
    }
    routine.haunts[Routine::kElsewhere].sequels = 0;
    for (std::size_t rank = 0; rank < routine.count(); ++rank) {
      haunt_of_[routine.places[rank]] = Routine::kElsewhere;
      Haunt& haunt = routine.haunts[Routine::kAtHome + rank];
      haunt.sequels &= ~(1U << Routine::kElsewhere);
      haunt.per_sequel = 1.0F / std::max(1, std::popcount(haunt.sequels));
    }
  }

 private:
  Visits& visits_to(PlaceId place) {
    std::uint32_t& rank = rank_of_[place];
    if (rank >= visits_.size() || visits_[rank].place != place) {
      rank = visits_.size();
      visits_.emplace_back(place);
    }
    return visits_[rank];
  }

  void read_day(const Town& town, const Itinerary& itinerary, std::size_t day) {
    PlaceId before = kUnseen;
    const auto add = [&](PlaceId place, SlotId first, SlotId end) {
      // The phase falls where the clocks go back.
      const auto [earliest, latest] = std::minmax(town.phase[first], town.phase[end - 1]);
      visits_to(place).add(day, end - first,
                           (std::uint64_t{2} << latest) - (std::uint64_t{1} << earliest));
      if (before != kUnseen && before != place) {
        moves_.emplace_back(before, place);
      }
      before = place;
    };
    for_each_stay(itinerary, add, town.days.starts[day]);
  }

  std::vector<Visits> visits_;
  std::vector<std::pair<PlaceId, PlaceId>> moves_;
  /// Where each place is among the visits, if it is; never cleared.
  std::vector<std::uint32_t> rank_of_;
  /// By place; kElsewhere between calls.
  std::vector<std::uint8_t> haunt_of_;
};

/// For each eight bits, a byte for each bit.
constexpr auto kBitsAsBytes = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    std::array<std::uint8_t, 8> bytes{};
    for (std::size_t bit = 0; bit < bytes.size(); ++bit) {
      bytes[bit] = bits >> bit & 1;
    }
    table[bits] = std::bit_cast<std::uint64_t>(bytes);
  }
  return table;
}();

ByPhase levels_of(const Visits& visits) {
  std::array<std::uint64_t, sizeof(ByPhase) / 8> levels{};
  for (std::size_t word = 0; word < levels.size(); ++word) {
    for (const std::size_t more : {0, 1, 3}) {
      levels[word] += kBitsAsBytes[visits.on_days[more] >> 8 * word & 255];
    }
  }
  return std::bit_cast<ByPhase>(levels);
}

Kind kind_of(const Visits& visits) {
  if (2 * visits.slots < 3 * visits.stays) {
    return kPassing;
  }
  return visits.slots < 5 * visits.stays ? kShortStay : kLongStay;
}

}  // namespace

void Routine::learn(const Town& town, std::span<const Itinerary> days, std::size_t day,
                    PlaceId home, std::span<const Route> home_routes) {
  thread_local Diary own_diary;
  Diary& diary = own_diary;
  diary.read(town, days, day, home);
  const auto visited = diary.most_visited(kMostHaunts - kMostRoutes);
  places.fill(kUnseen);
  haunts.reserve(kAtHome + visited.size() + home_routes.size());
  haunts.assign({{}, {.kind = kAbsence}, {.levels = levels_of(visited[0]), .kind = kHome}});
  places[0] = home;
  for (const Visits& visits : visited.subspan(1)) {
    places[count()] = visits.place;
    haunts.push_back({.draws = FourFloats{1, static_cast<float>(visits.stays - 1), 0, 1},
                      .levels = levels_of(visits),
                      .kind = kind_of(visits)});
  }
  for (const Route& route : home_routes) {
    if (haunt_at(route.place) == kElsewhere) {
      places[count()] = route.place;
      haunts.push_back({.draws = FourFloats{1, 0, 0, 1}, .kind = kRouted});
    }
    haunts[haunt_at(route.place)].draws[2] =
        static_cast<float>(static_cast<int>(100 * route.strength));
  }
  diary.mark_sequels(*this);
  FourFloats all_draws{};
  ByPhase all_levels{};
  for (const Haunt& haunt : std::span(haunts).subspan(kAtHome + 1)) {
    all_draws += haunt.draws;
    std::ranges::transform(all_levels, haunt.levels, all_levels.begin(), std::plus());
  }
  draws = all_draws;
  levels = all_levels;
}

}  // namespace ashtrace::best
