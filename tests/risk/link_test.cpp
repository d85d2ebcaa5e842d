#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/risk/link/assignment.hpp"
#include "ashtrace/risk/link/choice.hpp"
#include "ashtrace/risk/link/overlap.hpp"
#include "ashtrace/risk/link/profiles.hpp"
#include "ashtrace/risk/linkability.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using testing::make_records;
using testing::Row;

constexpr PlaceId kSide = 20;

/// A square of named places, 500 m apart. Names sort as the numbers do.
Places square_town() {
  Places places{.frame = Frame::kMetres};
  for (PlaceId place = 0; place < kSide * kSide; ++place) {
    places.names.push_back(std::to_string(1000 + place));
    places.positions.push_back({500.0 * (place - place % kSide) / kSide, 500.0 * (place % kSide)});
  }
  return places;
}

/// People `first` to `last` over some days. Each has three haunts, and is elsewhere at random.
std::vector<Row> commutes(int first, int last, int first_day, int days, double elsewhere = 0.2) {
  std::vector<Row> rows;
  for (int person = first; person < last; ++person) {
    for (int day = first_day; day < first_day + days; ++day) {
      SeededRandom random(mix(person, day));
      for (int hour = 0; hour < 24; hour += 3) {
        const PlaceId haunt = mix(person + 1000, hour / 9) % (kSide * kSide);
        rows.push_back({"u" + std::to_string(person), day * kDay + hour * kHour,
                        random.chance(elsewhere) ? PlaceId(random.below(kSide * kSide)) : haunt});
      }
    }
  }
  return rows;
}

Records town_records(const std::vector<Row>& rows) { return make_records(rows, square_town()); }

Linkability attack(const Records& released, const Records& reference) {
  return measure_linking(released, reference, released.people);
}

TEST(Link, FindsPeopleByTheirHabitsWithOrWithoutPositions) {
  Records released = town_records(commutes(0, 200, 7, 4));
  Records reference = town_records(commutes(0, 200, 0, 4));
  EXPECT_GT(attack(released, reference).people_linked.estimate, 0.98);
  released.places = reference.places = {.names = square_town().names};
  EXPECT_GT(attack(released, reference).people_linked.estimate, 0.98);
}

TEST(Link, GainsNothingFromIdsWherePeopleAreAlike) {
  std::vector<Row> before;
  std::vector<Row> after;
  for (int person = 0; person < 100; ++person) {
    for (const Seconds day : {0, 1}) {
      before.push_back({std::to_string(person), day * kDay, 0});
      after.push_back({std::to_string(person), (day + 7) * kDay, 0});
    }
  }
  EXPECT_LT(attack(town_records(after), town_records(before)).people_linked.estimate, 0.08);
  EXPECT_LT(link(town_records(after), town_records(before)).expected_right(), 3);
}

TEST(Link, IsAboutAsSureAsItIsRight) {
  const Records released = town_records(commutes(0, 400, 7, 4, 0.85));
  const Records reference = town_records(commutes(0, 400, 0, 4, 0.85));
  const double right = attack(released, reference).people_linked.estimate;
  EXPECT_GT(right, 0.3);
  EXPECT_LT(right, 0.9);
  EXPECT_NEAR(link(released, reference).expected_right() / 400, right, 0.15);
}

TEST(Link, IsUnsureOfPeopleWhoAreNotInTheReference) {
  const Linkability result =
      attack(town_records(commutes(150, 450, 7, 4)), town_records(commutes(0, 300, 0, 4)));
  EXPECT_EQ(result.people, 150);
  EXPECT_GT(result.confident_right, 135);
  EXPECT_LT(result.confident - result.confident_right, 8);
  EXPECT_NEAR(result.findings.share_in_reference, 0.5, 0.1);
}

TEST(Link, IsAboutAsSureAsItIsRightWhereFewAreInBoth) {
  // Over the same days, a stranger with one haunt in common coincides many times.
  for (const int first_day : {0, 7}) {
    const Linking linking =
        link(town_records(commutes(360, 760, first_day, 4)), town_records(commutes(0, 400, 0, 4)));
    EXPECT_GT(linking.expected_right(), 30);
    EXPECT_LT(linking.expected_right(), 70);
  }
}

TEST(Link, GoesByPositionsWherePlacesWereRenamed) {
  // The places are 25 m apart, so that every namesake is near.
  Places small = square_town();
  for (Position& position : small.positions) {
    position = {position.north / 20, position.east / 20};
  }
  const Records reference = make_records(commutes(0, 200, 0, 4), small);
  for (const std::string prefix : {"", "Stop "}) {
    for (const double rounding_m : {0, 1}) {
      Records released = make_records(commutes(0, 200, 7, 4), small);
      SeededRandom(1).shuffle(std::span(released.places.names));
      for (PlaceId place = 0; place < small.size(); ++place) {
        released.places.names[place].insert(0, prefix);
        released.places.positions[place].east += rounding_m;
      }
      EXPECT_GT(attack(released, reference).people_linked.estimate, 0.98);
    }
  }
}

TEST(Link, GoesByNamesWherePositionsWereScrambled) {
  Records released = town_records(commutes(0, 200, 7, 4));
  SeededRandom(1).shuffle(std::span(released.places.positions));
  EXPECT_GT(attack(released, town_records(commutes(0, 200, 0, 4))).people_linked.estimate, 0.98);
}

TEST(Link, LetsAPersonHaveAPseudonymInEachPeriod) {
  std::vector<Row> rows = commutes(0, 100, 7, 3);
  for (Row& row : rows) {
    row.person += "/" + std::to_string(row.time / kDay);
  }
  const Records released = town_records(rows);
  const Records reference = town_records(commutes(0, 100, 0, 5));
  std::vector<std::string> true_ids;
  true_ids.reserve(released.people.size());
  for (const std::string& pseudonym : released.people) {
    true_ids.push_back(pseudonym.substr(0, pseudonym.find('/')));
  }
  const Linkability result = measure_linking(released, reference, true_ids);
  EXPECT_EQ(result.findings.periods, 3);
  EXPECT_GT(result.pseudonyms_linked.estimate, 0.95);
  EXPECT_LE(
      measure_linking(released, reference, true_ids, {Pseudonyms::kOne}).pseudonyms_linked.estimate,
      1.0 / 3);
}

TEST(Link, NoticesPseudonymsThatEachPersonChangesAtTheirOwnTime) {
  std::vector<Row> rows = commutes(0, 100, 14, 9);
  for (Row& row : rows) {
    row.person +=
        "/" + std::to_string((row.time + hash_text(row.person) % (2 * kDay)) / (2 * kDay));
  }
  const Records released = town_records(rows);
  std::vector<std::string> true_ids;
  true_ids.reserve(released.people.size());
  for (const std::string& pseudonym : released.people) {
    true_ids.push_back(pseudonym.substr(0, pseudonym.find('/')));
  }
  EXPECT_GT(measure_linking(released, town_records(commutes(0, 100, 0, 9)), true_ids)
                .pseudonyms_linked.estimate,
            0.85);
}

TEST(Link, SeesThroughNoisyCoordinatesAndSaysHowNoisy) {
  std::vector<Row> rows = commutes(0, 200, 7, 5, 0);
  const Places town = square_town();
  Places noisy{.frame = Frame::kMetres};
  SeededRandom random(1);
  for (Row& row : rows) {
    const Position at = town.positions[std::exchange(row.place, noisy.size())];
    noisy.positions.push_back({at.north + 500 * random.normal(), at.east + 500 * random.normal()});
  }
  const Linkability result =
      attack(make_records(rows, noisy), town_records(commutes(0, 200, 0, 5, 0)));
  EXPECT_GT(result.people_linked.estimate, 0.95);
  EXPECT_NEAR(result.findings.noise_m, 630, 300);
}

TEST(Link, TakesSetsOfPlacesAndHiddenPoints) {
  for (const bool are_disjoint : {true, false}) {
    Places sets{.names = {"*"}};
    for (PlaceId place = 0; place < kSide * kSide; ++place) {
      const PlaceId other = are_disjoint ? place ^ 1 : (place + 77) % (kSide * kSide);
      sets.names.push_back(std::to_string(1000 + std::min(place, other)) + " " +
                           std::to_string(1000 + std::max(place, other)));
    }
    std::vector<Row> rows = commutes(0, 150, 7, 4);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].place = i % 5 == 0 ? 0 : 1 + (are_disjoint ? rows[i].place & ~1U : rows[i].place);
    }
    const Linkability result =
        attack(make_records(rows, sets), town_records(commutes(0, 150, 0, 4)));
    EXPECT_GT(result.people_linked.estimate, 0.95);
    EXPECT_EQ(result.findings.hidden_rows, rows.size() / 5);
    EXPECT_EQ(result.findings.set_rows, rows.size() / 5 * 4);
  }
}

TEST(Link, UsesCoincidencesWhenBothCoverTheSameDays) {
  // Nobody has habits, and the release is a twentieth of the rows.
  const std::vector<Row> all = commutes(0, 300, 0, 12, 1);
  std::vector<Row> some;
  SeededRandom random(1);
  std::ranges::copy_if(all, std::back_inserter(some),
                       [&](const Row&) { return random.chance(0.05); });
  const Linkability result = attack(town_records(some), town_records(all));
  EXPECT_TRUE(result.findings.same_time);
  EXPECT_GT(result.people_linked.estimate, 0.93);
}

TEST(Link, FindsThoseOfWhomOnlyAFewSightingsAreKnown) {
  // Nobody has habits, and the reference has four rows in 240.
  const std::vector<Row> all = commutes(0, 300, 0, 30, 1);
  std::vector<Row> some;
  for (std::size_t first = 0; first < all.size(); first += 60) {
    some.push_back(all[first + mix(first) % 60]);
  }
  EXPECT_GT(attack(town_records(all), town_records(some)).people_linked.estimate, 0.97);
}

TEST(Link, WorksOnAHandfulOfRows) {
  const Records released = town_records({{"a", kDay, 5}, {"b", kDay, 300}});
  const Records reference = town_records({{"a", 0, 5}, {"b", 0, 300}, {"c", 0, 150}});
  EXPECT_EQ(attack(released, reference).people_linked.estimate, 1);
  EXPECT_EQ(attack(reference, released).people_linked.estimate, 1);
}

TEST(Link, LinksNobodyWhereEverythingIsHidden) {
  const Linking linking =
      link(make_records({{"a", 0, 0}}, {.names = {"*"}}), town_records(commutes(0, 5, 0, 2)));
  EXPECT_EQ(linking.links.at(0).person, kNobody);
}

TEST(Link, RefusesPlacesThatCantBeCompared) {
  EXPECT_THROW(link(make_records({{"a", 0, 0}}, {.names = {"shop"}}), town_records({{"a", 0, 0}})),
               InputError);
}

TEST(Link, GivesOneResultAtAnyThreadCount) {
  const Records released = town_records(commutes(0, 300, 7, 2, 0.7));
  const Records reference = town_records(commutes(0, 300, 0, 2, 0.7));
  std::set<double> totals;
  for (const std::size_t threads : {1, 3}) {
    with_threads(threads, [&] { totals.insert(link(released, reference).expected_right()); });
  }
  EXPECT_EQ(totals.size(), 1);
}

TEST(Profiles, SmoothOverEveryHeavyHauntAndAnEvenSampleOfTheRest) {
  // One stop at each of 1,000 sites, and then 900 at the last.
  linking::Histories histories;
  for (std::uint32_t stop = 0; stop < 1900; ++stop) {
    histories.items.push_back({stop * 60, std::min(stop, 999U)});
  }
  histories.close_group();
  const linking::Timing timing;
  const auto profiles =
      linking::make_profiles(histories, {.sites = std::vector<linking::Terrain::Site>(1000)},
                             timing, std::vector<float>(timing.slots(), 1));
  const auto haunts = profiles.haunts[0];
  EXPECT_EQ(haunts.back().stands_for, 1);
  EXPECT_LT(std::ranges::count_if(haunts, [](auto& haunt) { return haunt.stands_for > 0; }), 100);
  for (const std::size_t first : {0, 499}) {
    float weight = 0;
    for (const linking::Haunt& haunt : haunts.subspan(first, 500)) {
      weight += haunt.weight * haunt.stands_for;
    }
    EXPECT_NEAR(weight, 500, 12);
  }
}

TEST(SplitPeriod, CutsAtMidnightAndKeepsEveryRow) {
  const Records records = town_records(commutes(0, 10, 0, 4));
  const Halves halves = *split_period(records);
  EXPECT_EQ(halves.cut, testing::kMonday + 2 * kDay);
  EXPECT_EQ(halves.first.rows.items.size() + halves.second.rows.items.size(),
            records.rows.items.size());
  EXPECT_FALSE(split_period(town_records({{"a", 0, 1}, {"b", 0, 2}})));
}

TEST(WeighClaims, MatchesASumOverAllMatchingsWhereThereIsNoLoop) {
  // Two pseudonyms, four people, half of the pseudonyms matched: each claim's odds are 4/3.
  Groups<linking::Candidate> candidates;
  candidates.add_group(std::vector<linking::Candidate>{{0, std::log(6.0F)}, {1, std::log(3.0F)}});
  candidates.add_group(std::vector<linking::Candidate>{{0, std::log(1.5F)}});
  const auto chances = linking::weigh_claims(candidates, {{0, 0}}, 4, 0.5);
  const double total = 1 + 8 + 4 + 2 + 4 * 2;
  EXPECT_NEAR(chances[0], 8 / total, 1e-5);
  EXPECT_NEAR(chances[1], (4 + 4 * 2) / total, 1e-5);
  EXPECT_NEAR(chances[2], (2 + 4 * 2) / total, 1e-5);
}

TEST(RaiseShare, SeesFromTheClashesAloneWhetherFirstChoicesAreRight) {
  constexpr PersonId kPeople = 1000;
  const linking::Periods periods{std::vector<std::uint32_t>(kPeople)};
  for (const bool are_right : {true, false}) {
    SeededRandom random(1);
    Groups<linking::Candidate> candidates;
    for (PersonId pseudonym = 0; pseudonym < kPeople; ++pseudonym) {
      const PersonId first = are_right ? pseudonym : random.below(kPeople);
      const PersonId second = (first + 1 + random.below(kPeople - 1)) % kPeople;
      candidates.add_group(std::vector<linking::Candidate>{{first, -3}, {second, -6}});
    }
    EXPECT_NEAR(linking::raise_share(candidates, periods, kPeople, 0.05, 1), are_right, 0.15);
  }
}

TEST(FitChoices, RecoversTheWeightsThatMadeTheChoices) {
  SeededRandom random(1);
  linking::Choices choices{2};
  for (int list = 0; list < 3000; ++list) {
    std::vector<std::pair<double, std::array<float, 2>>> options(5);
    for (auto& [appeal, features] : options) {
      features = {static_cast<float>(random.normal()), static_cast<float>(random.normal())};
      appeal = 1.5 * features[0] - 0.5 * features[1] - std::log(random.exponential());
    }
    std::ranges::sort(options, std::greater());
    for (const auto& option : options) {
      choices.add_option(option.second);
    }
    choices.close_list();
  }
  const auto weights = linking::fit_choices(choices, std::array{0.0F, 0.0F}, 1);
  EXPECT_NEAR(weights[0], 1.5, 0.12);
  EXPECT_NEAR(weights[1], -0.5, 0.08);
}

}  // namespace
}  // namespace ashtrace
