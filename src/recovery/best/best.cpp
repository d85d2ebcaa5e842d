#include "ashtrace/recovery/best/best.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/recovery/best/agreement.hpp"
#include "ashtrace/recovery/best/chain.hpp"
#include "ashtrace/recovery/best/confidence.hpp"
#include "ashtrace/recovery/best/consensus.hpp"
#include "ashtrace/recovery/best/workplaces.hpp"

namespace ashtrace::best {
namespace {

/// The two chains look for routes in different ways, so that they don't share all their mistakes.
constexpr std::array<Seconds, 2> kBriefStays{30 * kMinute, 60 * kMinute};

/// A job that can't afford this many sweeps gets only a short run, and one election.
constexpr int kLongRun = 10;
/// The share of agreed outings from which a long run is worth its time, and that from which it is
/// unless the chains are drifting apart: keeping less than kHolding of it through the short run.
constexpr double kHighAgreement = 0.2;
constexpr double kSomeAgreement = 0.06;
constexpr double kHolding = 0.95;

struct Schedule {
  int sweeps;
  int samples;
  /// The sweeps from one sample to the next.
  int spacing = 1;
};

Schedule long_run(int sweeps) {
  const int samples = std::min(sweeps / 2, 12);
  return {sweeps, samples, sweeps * 2 / 3 / samples};
}

/// Each chain's samples.
using Draws = std::array<std::vector<Sample>, 2>;

class ChainPair {
 public:
  ChainPair(const Town& town, std::uint64_t seed) : seed_(seed) {
    // With long slots, the two ways of looking for routes are one.
    const bool are_alike = kBriefStays[1] < 2 * town.slot_length;
    parallel_tasks(are_alike ? 1 : 2, [&](std::size_t chain) {
      chains_[chain].emplace(town, find_routes(town, kBriefStays[chain]));
    });
    if (are_alike) {
      chains_[1].emplace(*chains_[0]);
    }
  }

  Draws run(const Schedule& schedule, Progress& progress) {
    seed_ = mix(seed_, schedule.sweeps);
    Draws draws;
    parallel_tasks(chains_.size(), [&](std::size_t chain) {
      for (int left = schedule.sweeps; left > 0; --left) {
        // Days are pinned while samples are drawn, so that a track stays one person throughout.
        const bool is_sampled = left <= schedule.samples * schedule.spacing;
        chains_[chain]->sweep(is_sampled, mix(mix(seed_, chain), left));
        if (is_sampled && (left - 1) % schedule.spacing == 0) {
          draws[chain].push_back(to_sample(chains_[chain]->itineraries()));
        }
        progress.advance();
      }
    });
    return draws;
  }

 private:
  std::uint64_t seed_;
  std::array<std::optional<Chain>, 2> chains_;
};

/// More sweeps help where the counts single out people's habits, which both chains then find. Among
/// crowds, or with no habits to find, each only wanders on in a way of its own.
bool is_promising(const Town& town, const Draws& draws) {
  const double last = share_of_agreed_outings(town, draws[0].back(), draws[1].back());
  return last >= kHighAgreement ||
         (last >= kSomeAgreement &&
          last >= kHolding * share_of_agreed_outings(town, draws[0][0], draws[1][0]));
}

Draws draw_samples(const Town& town, std::uint64_t seed, const Schedule& short_run, int more_sweeps,
                   Progress& progress) {
  ChainPair chains(town, seed);
  Draws draws = chains.run(short_run, progress);
  if (more_sweeps > 0 && is_promising(town, draws)) {
    draws = {};
    return chains.run(long_run(more_sweeps), progress);
  }
  progress.advance(2 * more_sweeps);
  return draws;
}

/// The samples of both chains, with each track of the second under the number of its match in the
/// first.
std::vector<Sample> pool_samples(const Town& town, Draws draws) {
  const std::vector<TrackId> order = match_tracks(town, draws[0].back(), draws[1].back());
  for (Sample& sample : draws[1]) {
    draws[0].push_back(reordered(std::exchange(sample, {}), order));
  }
  return std::move(draws[0]);
}

}  // namespace

int count_sweeps(std::size_t points) {
  return std::lround(std::clamp(40 * std::pow(2e5 / points, 0.4), 5.0, 40.0));
}

Tracks recover(const Counts& counts, const Days& days, std::uint64_t seed, bool is_quick) {
  const Town town(counts, days);
  const int sweeps = count_sweeps(is_quick ? SIZE_MAX : town.people * town.slots());
  const bool can_run_long = sweeps >= kLongRun;
  const Schedule short_run =
      can_run_long ? Schedule{6, 4} : Schedule{sweeps, std::max(3, sweeps / 2)};
  const int more_sweeps = can_run_long ? sweeps : 0;
  const int elections = can_run_long ? 3 : 1;
  Progress progress("Recovering tracks", 2 * (short_run.sweeps + more_sweeps) + elections);
  const std::vector<Sample> samples =
      pool_samples(town, draw_samples(town, seed, short_run, more_sweeps, progress));

  Tracks tracks{counts.places, counts.timeline};
  Workplaces workplaces;
  for (int election = 0; election < elections; ++election) {
    if (election == 1) {
      workplaces = deal_workplaces(town, samples, tracks);
    }
    find_consensus(town, samples, workplaces, tracks);
    progress.advance();
  }
  rate_confidence(town, samples, tracks);
  for (PlaceId& place : tracks.path) {
    place = place == kUnseen ? kUnseen : town.original_place[place];
  }
  return tracks;
}

}  // namespace ashtrace::best
