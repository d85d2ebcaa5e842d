#include "ashtrace/contest/rule_set.hpp"

#include <algorithm>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/deal.hpp"
#include "ashtrace/contest/rules/pws2019/attacks.hpp"
#include "ashtrace/contest/rules/pws2019/defences.hpp"
#include "ashtrace/contest/rules/pws2019/judge.hpp"
#include "ashtrace/contest/rules/pws2019/ranking.hpp"
#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/simulate/city.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

/// Two for the reference and two for the original, as in the preliminary round.
constexpr std::size_t kSimulatedDays = 4;
/// The city's residents keep such routines that no defence above the floor would hide any of them.
constexpr double kOutingShare = 0.5;

Description describe() {
  return {
      .name = "pws2019",
      .title = "PWS Cup 2019: location traces on a grid of 32 by 32 regions",
      .original = {"orgtraces.csv",
                   "`user_id,time_id,reg_id`, by user and then time. Users count from 1. A day has "
                   "20 times, each half an hour, from 08:00. Regions 1 to 1024 run row by row from "
                   "the south-west, and are 341 m wide and 347 m high."},
      .knowledge = {"reftraces.csv",
                    "`user_id,time_id,reg_id`: the same people on earlier days, with `*` where "
                    "attackers don't know the region."},
      .submission =
          {"anotraces.csv",
           "The header `reg_id`, then a line for each row of the original: a region, a "
           "set of up to 1024 with spaces between, or `*` to hide it. A set need not hold "
           "the true region."},
      .release = {"pubtraces.csv",
                  "`pse_id,time_id,reg_id`: the submission under random pseudonyms, which count on "
                  "from the last user."},
      .secret = {"ptable.csv",
                 "`pse_id,user_id`, by pseudonym. Where traces were swapped, a third column, "
                 "`apparent_id`, says whose each looks like."},
      .identity_guess = {"etable.csv",
                         "The header `user_id`, then a user for each pseudonym in order. Repeats "
                         "are allowed."},
      .attribute_guess = {"etraces.csv",
                          "The header `reg_id`, then one region for each row of the original: by "
                          "user, not by pseudonym, and then by time."},
      .scoring =
          "The error of a region is its distance from the true one as a share of 2 km, and at most "
          "1. Utility is 1 less the mean error of the rows; a set has the mean of its members, and "
          "`*` has 1.\n\n"
          "The identity rate is the share of pseudonyms guessed right. `apparent_rate` is the same "
          "by whose each trace looks like, and the higher of the two counts, so swapping buys no "
          "safety. The rate of an estimate is "
          "1 "
          "less its mean error, in which a row at one of the 37 hospital regions counts ten times. "
          "Its baseline is the better of two guesses from the knowledge alone: the reference "
          "traces "
          "again, and each person's habits. `privacy`, 1 less the rate, is the contest's own "
          "score.",
      .defences = sample_defences(),
      .attacks = all_attacks(),
      .people = 2000,
      .knowledge_share = 1,
      .utility_floor = kUtilityFloor,
      .utility_weight = 0};
}

/// Lays the grid over the city, leaving its outskirts to the edge.
std::vector<Region> regions_of(const Places& places) {
  const auto steps = [&](double Position::* axis) {
    std::vector<double> values;
    values.reserve(places.size());
    for (const Position& position : places.positions) {
      values.push_back(position.*axis);
    }
    std::ranges::sort(values);
    const double low = values[values.size() / 50];
    const double step = (values[values.size() * 49 / 50] - low) / kSide;
    return
        [=](const Position& position) { return static_cast<int>((position.*axis - low) / step); };
  };
  const auto row = steps(&Position::north);
  const auto column = steps(&Position::east);
  std::vector<Region> regions;
  regions.reserve(places.size());
  for (const Position& position : places.positions) {
    regions.push_back(region_at(row(position), column(position)));
  }
  return regions;
}

/// Files that have the same people and times that follow on, as one.
Traces join_times(std::span<const File> source) {
  std::vector<Traces> pieces;
  for (const File& file : source) {
    pieces.push_back(read_traces(file, kUserHeader, Holds::kOneRegion));
  }
  std::ranges::stable_sort(pieces, {}, &Traces::first_time);
  Traces all{.people = pieces.at(0).people, .first_time = pieces[0].first_time};
  for (const Traces& piece : pieces) {
    if (piece.people != all.people || piece.first_time != all.first_time + all.times) {
      throw InputError("the files must have the same people, and times that follow on");
    }
    all.times += piece.times;
  }
  if (all.times < 2) {
    throw InputError("the traces need at least two times: one to know, and one to protect");
  }
  for (std::size_t person = 0; person < all.people; ++person) {
    for (const Traces& piece : pieces) {
      for (std::size_t time = 0; time < piece.times; ++time) {
        all.cells.add_group(piece.at(person, time));
      }
    }
  }
  return all;
}

class Rules2019 : public RuleSet {
 public:
  const Description& description() const override { return description_; }

  File simulate(std::size_t people, std::uint64_t seed) const override {
    constexpr std::size_t kTimes = kSimulatedDays * kSlotsADay;
    constexpr std::size_t kMostPeople = kMaxRows / kTimes;
    check_range("--people", static_cast<double>(people), 2, kMostPeople);
    const Records city =
        simulate_city({.people = 2 * people, .places = 400, .days = kSimulatedDays, .seed = seed})
            .records;
    const std::vector<Region> regions = regions_of(city.places);
    SeededRandom random(seed);
    Traces traces{.people = people, .times = kTimes};
    for (std::size_t person = 0; person < people; ++person) {
      for (std::size_t day = 0; day < kSimulatedDays; ++day) {
        // An outing is a day of one of the residents who are not in the data.
        const std::size_t resident =
            random.chance(kOutingShare) ? people + random.below(people) : person;
        const std::size_t first = (day * kDay + 8 * kHour) / (30 * kMinute);
        for (const Record& record : city.rows[resident].subspan(first, kSlotsADay)) {
          traces.cells.add_group({&regions[record.place], 1});
        }
      }
    }
    return {"simulated traces", write_traces(traces, kUserHeader)};
  }

  /// The first half of the times is the reference.
  std::vector<Dataset> prepare(std::span<const File> source, std::size_t parts, double share,
                               RandomSource& random) const override {
    const Traces all = join_times(source);
    const auto part_of = deal(all.people, parts, share, random);
    if (all.people > parts * kMaxPeople) {
      throw InputError(formatted("a data set may have {} people at most", with_commas(kMaxPeople)));
    }
    const std::size_t half = all.times / 2;
    std::vector<Traces> earlier(parts, {.first_time = all.first_time, .times = half});
    std::vector<Traces> later(parts,
                              {.first_time = all.first_time + half, .times = all.times - half});
    for (std::size_t person = 0; person < all.people; ++person) {
      const std::size_t part = part_of[person];
      later[part].people = ++earlier[part].people;
      for (std::size_t time = 0; time < all.times; ++time) {
        const bool is_kept = time >= half || random.chance(share);
        (time < half ? earlier : later)[part].cells.add_group(
            all.at(person, time).first(is_kept ? 1 : 0));
      }
    }
    std::vector<Dataset> datasets;
    datasets.reserve(parts);
    for (std::size_t part = 0; part < parts; ++part) {
      datasets.push_back(
          {{description_.original.file_name, write_traces(later[part], kUserHeader)},
           {description_.knowledge.file_name, write_traces(earlier[part], kUserHeader)}});
    }
    return datasets;
  }

  std::unique_ptr<const Judge> load(Dataset dataset) const override { return load_judge(dataset); }

  Guesses attack(std::string_view name, const File& release, const File& knowledge,
                 std::uint64_t seed) const override {
    const Traces published = read_traces(release, kReleaseHeader, Holds::kAnySet);
    return pws2019::attack(name, published, read_knowledge(knowledge, published.people), seed);
  }

 private:
  Description description_ = describe();
};

}  // namespace

const RuleSet& rule_set() {
  static const Rules2019 kRules;
  return kRules;
}

}  // namespace ashtrace::contest::pws2019
