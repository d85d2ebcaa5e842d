#include "ashtrace/recovery/score.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/model/track_counts.hpp"
#include "ashtrace/recovery/aligned_truth.hpp"
#include "ashtrace/recovery/days.hpp"
#include "ashtrace/recovery/pairing.hpp"
#include "ashtrace/recovery/top_places.hpp"
#include "ashtrace/solve/matching.hpp"

namespace ashtrace {
namespace {

constexpr std::array<double, 10> kErrorMetres{0,    100,  250,   500,   1000,
                                              2000, 5000, 10000, 20000, 50000};
constexpr std::array<int, 6> kConfidencePercents{0, 50, 70, 80, 90, 95};

struct Share {
  double part = 0;
  double whole = 0;

  void add(bool counts) {
    part += counts ? 1 : 0;
    whole += 1;
  }
  void operator+=(const Share& other) {
    part += other.part;
    whole += other.whole;
  }
  double value() const { return whole > 0 ? part / whole : std::nan(""); }
};

using Partners = std::vector<std::uint32_t>;

/// Calls `visit(person, true path, track's path)` for each pair, over [first, end).
template <typename Visit>
void for_each_pair(const Paths& people, const Paths& tracks, const Partners& track_of, SlotId first,
                   SlotId end, const Visit& visit) {
  std::vector<PlaceId> truth(end - first);
  std::vector<PlaceId> guess(end - first);
  for (std::size_t person = 0; person < people.count; ++person) {
    if (track_of[person] != kUnmatched) {
      people.read(person, first, truth);
      tracks.read(track_of[person], first, guess);
      visit(person, truth, guess);
    }
  }
}

/// Over the slots in which the person is seen, but for those at `except`.
Share agreement(std::span<const PlaceId> truth, std::span<const PlaceId> guess,
                PlaceId except = kUnseen) {
  std::uint32_t right = 0;
  std::uint32_t scored = 0;
  for (std::size_t slot = 0; slot < truth.size(); ++slot) {
    const int counts = static_cast<int>(truth[slot] != kUnseen) & (truth[slot] != except ? 1 : 0);
    scored += counts;
    right += truth[slot] == guess[slot] ? counts : 0;
  }
  return {static_cast<double>(right), static_cast<double>(scored)};
}

Share agreement(const Paths& people, const Paths& tracks, const Partners& track_of, SlotId first,
                SlotId end) {
  Share total;
  for_each_pair(
      people, tracks, track_of, first, end,
      [&](auto, const auto& truth, const auto& guess) { total += agreement(truth, guess); });
  return total;
}

class Scorer {
 public:
  Scorer(const Tracks& tracks, const Traces& truth, Pairing pairing)
      : tracks_(tracks),
        truth_(truth, tracks),
        people_(truth_.paths()),
        guesses_(paths_of(tracks)),
        slots_(tracks.timeline.size()),
        pairing_(pairing),
        track_of_(pair_paths(people_, guesses_, 0, slots_, pairing)),
        true_tops_(top_places(people_, slots_)) {}

  void measure_accuracy(Score& score) const {
    Share all;
    Share away;
    Share well;
    for_each_pair(people_, guesses_, track_of_, 0, slots_,
                  [&](std::size_t person, const auto& truth, const auto& guess) {
                    const Share own = agreement(truth, guess);
                    all += own;
                    away += agreement(truth, guess, true_tops_[person][0]);
                    well.add(10 * own.part >= 9 * own.whole);
                  });
    score.accuracy = all.value();
    score.away_accuracy = away.value();
    score.well_recovered = well.value();
    score.people = std::ranges::count_if(true_tops_, [](auto top) { return top[0] != kUnseen; });
    score.unpaired_people = score.people - static_cast<std::size_t>(well.whole);
  }

  /// While a track is unseen, its error is measured from where it was last seen, or is first.
  void measure_error(Score& score) const {
    Share mean;
    std::array<double, kErrorMetres.size() + 1> histogram{};
    for_each_pair(
        people_, guesses_, track_of_, 0, slots_, [&](auto, const auto& truth, const auto& guess) {
          PlaceId last =
              *std::ranges::max_element(guess, {}, [](PlaceId place) { return place != kUnseen; });
          for (SlotId slot = 0; slot < slots_ && last != kUnseen; ++slot) {
            last = guess[slot] == kUnseen ? last : guess[slot];
            if (truth[slot] == kUnseen) {
              continue;
            }
            if (const double metres = truth_.metres_between(truth[slot], last);
                !std::isnan(metres)) {
              mean += {metres, 1};
              ++histogram[std::ranges::lower_bound(kErrorMetres, metres) - kErrorMetres.begin()];
            }
          }
        });
    score.mean_error_m = mean.value();
    Share within{0, mean.whole};
    for (std::size_t bin = 0; bin < kErrorMetres.size() && mean.whole > 0; ++bin) {
      within.part += histogram[bin];
      score.error_distribution.push_back({kErrorMetres[bin], within.value()});
    }
  }

  void measure_confidence(Score& score) const {
    if (tracks_.confidence.empty()) {
      return;
    }
    std::array<Share, 256> by_percent{};
    for_each_pair(people_, guesses_, track_of_, 0, slots_,
                  [&](std::size_t person, const auto& truth, const auto& guess) {
                    const auto* percents = &tracks_.confidence[track_of_[person] * truth.size()];
                    for (SlotId slot = 0; slot < slots_; ++slot) {
                      if (truth[slot] != kUnseen && guess[slot] != kUnseen) {
                        by_percent[percents[slot]].add(truth[slot] == guess[slot]);
                      }
                    }
                  });
    for (std::size_t percent = by_percent.size() - 1; percent > 0; --percent) {
      by_percent[percent - 1] += by_percent[percent];
    }
    for (const int percent : kConfidencePercents) {
      const Share& band = by_percent[percent];
      score.confidence_bands.push_back(
          {percent / 100.0, Share{band.whole, by_percent[0].whole}.value(), band.value()});
    }
  }

  void measure_uniqueness(Score& score) const {
    const auto count_found = [](const Partners& found) {
      return static_cast<double>(std::ssize(found) - std::ranges::count(found, kUnmatched));
    };
    const std::vector<TopPlaces> tops = top_places(guesses_, slots_);
    for (std::size_t k = 1; k <= score.top_k_uniqueness.size(); ++k) {
      score.top_k_uniqueness[k - 1] = count_found(find_by_top_places(tops, tops, k)) / tops.size();
    }
    const Partners found = find_by_top_places(true_tops_, tops, 2);
    score.found_by_home_and_work = count_found(found) / score.people;
    score.found_accuracy = agreement(people_, guesses_, found, 0, slots_).value();
  }

  void measure_floor(const Counts& counts, const Days& days, Score& score) const {
    const std::vector<PlaceId> homes = typical_homes(counts, days, tracks_.size());
    const Paths at_home{homes.size(), [&](std::size_t track, SlotId, std::span<PlaceId> path) {
                          std::ranges::fill(path, homes[track]);
                        }};
    score.floor_accuracy = pair_and_compare(at_home, 0, slots_).value();
  }

  void measure_stages(const Days& days, Score& score) const {
    Progress progress("Scoring days", days.size());
    std::vector<std::array<Share, 2>> stages(days.size());
    parallel_tasks(days.size(), [&](std::size_t day) {
      const SlotId first = days.starts[day];
      const SlotId end = days.starts[day + 1];
      SlotId dawn = first;
      while (dawn < end && days.is_night(dawn)) {
        ++dawn;
      }
      stages[day] = {dawn > first ? pair_and_compare(guesses_, first, dawn) : Share{},
                     pair_and_compare(guesses_, first, end)};
      progress.advance();
    });
    std::array<Share, 2> totals;
    for (const auto& [night, day] : stages) {
      totals[0] += night;
      totals[1] += day;
    }
    score.night_accuracy = totals[0].value();
    score.day_accuracy = totals[1].value();
  }

 private:
  Share pair_and_compare(const Paths& guesses, SlotId first, SlotId end) const {
    return agreement(people_, guesses, pair_paths(people_, guesses, first, end, pairing_), first,
                     end);
  }

  const Tracks& tracks_;
  AlignedTruth truth_;
  Paths people_;
  Paths guesses_;
  SlotId slots_;
  Pairing pairing_;
  Partners track_of_;
  std::vector<TopPlaces> true_tops_;
};

}  // namespace

Pairing parse_pairing(std::string_view text) {
  return parse_choice<Pairing>("--pairing", text,
                               {{"best", Pairing::kBest}, {"greedy", Pairing::kGreedy}});
}

Score score(const Tracks& tracks, const Traces& truth, const ScoreOptions& options) {
  const Scorer scorer(tracks, truth, options.pairing);
  Score result{.pairing = options.pairing, .tracks = tracks.size()};
  scorer.measure_accuracy(result);
  const Counts own_counts = options.counts == nullptr ? count_tracks(tracks) : Counts();
  const Counts& counts = options.counts == nullptr ? own_counts : *options.counts;
  const Days days(counts);
  const std::vector<std::function<void()>> measures{
      [&] { scorer.measure_floor(counts, days, result); },
      [&] { scorer.measure_error(result); },
      [&] { scorer.measure_confidence(result); },
      [&] { scorer.measure_uniqueness(result); },
  };
  parallel_tasks(measures.size(), [&](std::size_t measure) { measures[measure](); });
  if (options.by_stage) {
    scorer.measure_stages(days, result);
  }
  return result;
}

Control run_control(const Traces& truth, Gaps gaps, RecoveryMethod method, Pairing pairing,
                    std::uint64_t seed) {
  if (truth.people.size() < 2) {
    throw InputError("the control needs two people or more");
  }
  const std::vector<PersonId> inside = sample_people(truth.people, truth.people.size() / 2, seed);
  std::vector<PersonId> outside;
  for (PersonId person = 0; person < truth.people.size(); ++person) {
    if (!std::ranges::binary_search(inside, person)) {
      outside.push_back(person);
    }
  }
  const Traces counted = select_people(truth, inside);
  const Tracks tracks = recover(aggregate(counted, gaps), method, seed).tracks;
  Score in;
  Score out;
  Scorer(tracks, counted, pairing).measure_accuracy(in);
  Scorer(tracks, select_people(truth, outside), pairing).measure_accuracy(out);
  return {in.accuracy, out.accuracy, in.away_accuracy, out.away_accuracy};
}

}  // namespace ashtrace
