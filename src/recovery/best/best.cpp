#include "ashtrace/recovery/best/best.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/recovery/best/chain.hpp"
#include "ashtrace/recovery/best/confidence.hpp"
#include "ashtrace/recovery/best/consensus.hpp"
#include "ashtrace/recovery/best/workplaces.hpp"
#include "ashtrace/recovery/pairing.hpp"
#include "ashtrace/solve/overlap_matching.hpp"

namespace ashtrace::best {
namespace {

/// The two chains look for routes in different ways, so that they don't share all their mistakes.
constexpr std::array<Seconds, 2> kBriefStays{30 * kMinute, 60 * kMinute};

struct Effort {
  explicit Effort(std::size_t points)
      : sweeps(count_sweeps(points)),
        samples(std::clamp(sweeps / 2, 3, 12)),
        spacing(std::max(1, sweeps * 2 / 3 / samples)),
        elections(sweeps >= 10 ? 3 : 1) {}

  int sweeps;
  int samples;
  /// The sweeps from one sample to the next.
  int spacing;
  int elections;
};

struct Run {
  std::vector<Sample> samples;
  Tracks last;
};

Run run_chain(Chain chain, const Effort& effort, Progress& progress) {
  Run run;
  for (int left = effort.sweeps; left > 0; --left) {
    // Days are pinned while samples are drawn, so that a track stays one person throughout.
    const bool is_sampled = left <= effort.samples * effort.spacing;
    chain.sweep(is_sampled);
    if (is_sampled && (left - 1) % effort.spacing == 0) {
      run.samples.push_back(to_sample(chain.tracks()));
    }
    progress.advance();
  }
  run.last = chain.tracks();
  return run;
}

/// The samples of both runs, with each track of the second under the number of its match in the
/// first.
std::vector<Sample> pool_samples(std::array<Run, 2> runs) {
  std::vector<TrackId> order = pair_paths(paths_of(runs[0].last), paths_of(runs[1].last), 0,
                                          runs[0].last.timeline.size(), Pairing::kBest);
  pair_the_rest(order, order.size());
  for (Sample& sample : runs[1].samples) {
    runs[0].samples.push_back(reordered(std::exchange(sample, {}), order));
  }
  return std::move(runs[0].samples);
}

}  // namespace

int count_sweeps(std::size_t points) {
  return std::lround(std::clamp(40 * std::pow(2e5 / points, 0.4), 5.0, 40.0));
}

Tracks recover(const Counts& counts, const Days& days, std::uint64_t seed, bool is_quick) {
  const Town town(counts, days);
  const Effort effort(is_quick ? SIZE_MAX : town.people * town.slots());
  Progress progress("Recovering tracks", 2 * effort.sweeps + effort.elections);
  std::array<Run, 2> runs;
  parallel_tasks(runs.size(), [&](std::size_t run) {
    runs[run] =
        run_chain(Chain(town, counts.timeline, find_routes(town, kBriefStays[run]), mix(seed, run)),
                  effort, progress);
  });
  const std::vector<Sample> samples = pool_samples(std::move(runs));

  Tracks tracks{counts.places, counts.timeline};
  Workplaces workplaces;
  for (int election = 0; election < effort.elections; ++election) {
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
