#include "ashtrace/recovery/best/routes.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/recovery/best/changes.hpp"

namespace ashtrace::best {
namespace {

/// How many commutes are weighed for each place that people live at.
constexpr std::size_t kCandidates = 32;
/// The trips each way that a commute is expected to show in a day: not all days are workdays, and
/// other people's moves hide some.
constexpr float kTripsPerDay = 0.4F;
/// The share of changes that belong to no commute, against which a coincidence is weighed.
constexpr float kBackground = 0.4F;
/// The log of the odds under which a commute is dropped.
constexpr double kHopeless = -7;
constexpr int kRounds = 20;
constexpr float kDamping = 0.3F;
constexpr float kLeastStrength = 0.05F;
/// How many changes on either side, in place order, are searched for a partner.
constexpr std::ptrdiff_t kWindow = 1000;

/// That someone travels between two places on most days, taking `lag` slots.
struct Commute {
  PlaceId home;
  PlaceId work;
  SlotId lag;
  float log_odds = 0;
  /// How many trips it explains.
  float trips = 0;
};

/// A fall and a rise that one trip of a commute would explain.
struct Coincidence {
  /// The change at home, then the one at work; rises are numbered after the falls.
  std::array<std::uint32_t, 2> changes;
  /// How much likelier they are with the commute than without.
  float ratio;
  /// How strongly it claims each change.
  std::array<float, 2> claims{};
};

class RouteFinder {
 public:
  RouteFinder(const Town& town, Seconds brief)
      : town_(town), changes_(list_changes(town, brief)), trips_(kTripsPerDay * town.days.size()) {
    for (const Changes& changes : changes_) {
      for (const Change& change : changes.by_place.items) {
        people_.push_back(change.people);
      }
    }
    claimed_.resize(people_.size());
  }

  Routes find() {
    list_candidates();
    std::erase_if(commutes_, [&](const Commute& commute) { return !list_coincidences(commute); });
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t commute = 0; commute < commutes_.size(); ++commute) {
        update(commutes_[commute], coincidences_[commute]);
      }
    }
    return rank_routes();
  }

 private:
  /// A trip ends in the slot in which it begins, or up to this many later.
  SlotId longest_lag() const { return std::clamp<Seconds>(30 * kMinute / town_.slot_length, 1, 6); }

  /// The home's part in the ratio of a coincidence.
  float home_ratio(const Change& change, int direction) const {
    return trips_ * changes_[direction].residents_share[change.slot] * change.surprise /
           (kBackground * kBackground);
  }

  static SlotId slot_at_work(const Change& at_home, int direction, SlotId lag) {
    return direction == kFalls ? at_home.slot + lag : at_home.slot - lag;
  }

  float log_prior(PlaceId home, PlaceId work, std::size_t residents) const {
    const ByRange chances = town_.trip_chances(home, work);
    return std::log(residents * (chances[2] + chances[3]) + 1e-30F) - 2 * trips_;
  }

  void list_candidates() {
    std::vector<std::vector<Commute>> found(town_.sites.size());
    parallel_ranges(found.size(), [&](std::size_t begin, std::size_t end) {
      std::vector<double> ratios(found.size());
      for (PlaceId home = begin; home < end; ++home) {
        const std::size_t residents = town_.residents(home);
        std::vector<Commute> all;
        for (SlotId lag = 0; lag <= longest_lag() && residents > 0; ++lag) {
          for (const PlaceId work : multiply_ratios(home, lag, ratios)) {
            const float evidence = std::log(std::exchange(ratios[work], 0));
            all.push_back({home, work, lag, evidence + log_prior(home, work, residents)});
          }
        }
        std::erase_if(all, [&](const Commute& commute) { return commute.work == home; });
        found[home].resize(std::min(kCandidates, all.size()));
        std::ranges::partial_sort_copy(all, found[home], [](const Commute& a, const Commute& b) {
          return std::tie(b.log_odds, a.work, a.lag) < std::tie(a.log_odds, b.work, b.lag);
        });
        for (Commute& commute : found[home]) {
          commute.log_odds = log_prior(home, commute.work, residents);
        }
      }
    });
    for (const std::vector<Commute>& own : found) {
      commutes_.insert(commutes_.end(), own.begin(), own.end());
    }
  }

  /// The evidence for each commute from a home, were there no other. Returns the places with any.
  std::vector<PlaceId> multiply_ratios(PlaceId home, SlotId lag, std::span<double> ratios) const {
    std::vector<PlaceId> touched;
    for (const int direction : {kFalls, kRises}) {
      for (const Change& own : changes_[direction].by_place[home]) {
        const SlotId slot = slot_at_work(own, direction, lag);
        if (slot >= town_.slots()) {
          continue;
        }
        const float ratio = home_ratio(own, direction) * kBackground;
        const auto others = changes_[1 - direction].by_slot[slot];
        const auto middle = std::ranges::lower_bound(others, home, {}, &Change::place);
        for (const Change& other : std::span(middle - std::min(kWindow, middle - others.begin()),
                                             middle + std::min(kWindow, others.end() - middle))) {
          double& product = ratios[other.place];
          if (product == 0) {
            touched.push_back(other.place);
          }
          product = std::clamp(product, 1.0, 1e200) * (1 + ratio * other.surprise);
        }
      }
    }
    return touched;
  }

  /// False, with none listed, for a commute that is hopeless even without rivals.
  bool list_coincidences(const Commute& commute) {
    double log_odds = commute.log_odds;
    const auto number = [&](const Change& change, int direction) -> std::uint32_t {
      return change.id + (direction == kRises ? changes_[kFalls].by_place.items.size() : 0);
    };
    for (const int direction : {kFalls, kRises}) {
      const auto others = changes_[1 - direction].by_place[commute.work];
      for (const Change& own : changes_[direction].by_place[commute.home]) {
        const SlotId slot = slot_at_work(own, direction, commute.lag);
        const auto other = std::ranges::lower_bound(others, slot, {}, &Change::slot);
        if (other != others.end() && other->slot == slot) {
          coincidences_.items.push_back({{number(own, direction), number(*other, 1 - direction)},
                                         home_ratio(own, direction) * other->surprise});
          log_odds += std::log1p(coincidences_.items.back().ratio);
        }
      }
    }
    if (log_odds < kHopeless) {
      coincidences_.items.resize(coincidences_.starts.back());
      return false;
    }
    coincidences_.close_group();
    return true;
  }

  /// The chance that no other commute has taken the change.
  float freedom(const Coincidence& coincidence, int end) const {
    const std::uint32_t change = coincidence.changes[end];
    const float rivals = std::max(0.0, claimed_[change] - coincidence.claims[end]);
    return people_[change] / (people_[change] + rivals);
  }

  void update(Commute& commute, std::span<Coincidence> coincidences) {
    // A commute's coincidences share no change, so its claims leave these as they are.
    freedoms_.resize(coincidences.size());
    double log_odds = commute.log_odds;
    double product = 1;
    for (std::size_t i = 0; i < coincidences.size(); ++i) {
      const auto free = freedoms_[i] = {freedom(coincidences[i], 0), freedom(coincidences[i], 1)};
      product *= 1 + coincidences[i].ratio * free[0] * free[1];
      if (product > 1e200) {
        log_odds += std::log(std::exchange(product, 1));
      }
    }
    const auto odds = static_cast<float>(std::exp(std::min(log_odds + std::log(product), 60.0)));
    commute.trips = 0;
    for (std::size_t i = 0; i < coincidences.size(); ++i) {
      Coincidence& coincidence = coincidences[i];
      const std::array<float, 2> free = freedoms_[i];
      // A coincidence is told what all the others say of the commute.
      const float own = coincidence.ratio * free[0] * free[1];
      const float belief = odds / (odds + 1 + own);
      commute.trips += belief * own / (1 + belief * own);
      for (const int end : {0, 1}) {
        const float step =
            kDamping * (belief * coincidence.ratio * free[1 - end] - coincidence.claims[end]);
        coincidence.claims[end] += step;
        claimed_[coincidence.changes[end]] += step;
      }
    }
  }

  Routes rank_routes() {
    std::ranges::stable_sort(commutes_, {},
                             [](const Commute& c) { return std::pair(c.home, -c.trips); });
    Routes routes;
    auto commute = commutes_.begin();
    for (PlaceId home = 0; home < town_.sites.size(); ++home) {
      for (; commute != commutes_.end() && commute->home == home; ++commute) {
        const auto own = std::span(routes.items).subspan(routes.starts.back());
        const float strength = std::min(1.0F, commute->trips / (2 * trips_));
        if (strength >= kLeastStrength && own.size() < kMostRoutes &&
            std::ranges::find(own, commute->work, &Route::place) == own.end()) {
          routes.items.push_back({commute->work, strength});
        }
      }
      routes.close_group();
    }
    return routes;
  }

  const Town& town_;
  std::array<Changes, 2> changes_;
  /// How many trips each way a commute is expected to show.
  float trips_;
  std::vector<Commute> commutes_;
  Groups<Coincidence> coincidences_;
  /// For each change, its size and the sum of the claims on it.
  std::vector<float> people_;
  std::vector<double> claimed_;
  std::vector<std::array<float, 2>> freedoms_;
};

}  // namespace

Routes find_routes(const Town& town, Seconds brief) { return RouteFinder(town, brief).find(); }

}  // namespace ashtrace::best
