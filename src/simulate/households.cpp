#include "ashtrace/simulate/households.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/simulate/weighted_choice.hpp"

namespace ashtrace {
namespace {

enum Family : int { kSingle = 1, kCouple, kParents, kOneParent, kThreeGenerations };
enum Work : int { kEmployed = 1, kPublicServant, kSelfEmployed, kNoWork };
enum Building : int { kDetached = 1, kLowFlats, kHighFlats };
enum Structure : int { kWood = 1, kConcrete };
enum Tenure : int { kOwned = 1, kRented, kCompanyHousing };

/// In the order of kHouseholdTraits.
struct Traits {
  int region;
  int town_size;
  int family;
  int members;
  int earners;
  int sex;
  int age;
  int work;
  int industry;
  int firm_size;
  int building;
  int structure;
  int tenure;
  int weight;
};

/// A code from 1.
int pick(SeededRandom& random, std::initializer_list<double> weights) {
  return 1 + static_cast<int>(WeightedChoice(weights).draw(random));
}

int one_if(bool condition) { return condition ? 1 : 0; }

void draw_family(Traits& traits, SeededRandom& random) {
  traits.age = 20 + 5 * pick(random, {5, 8, 10, 11, 11, 12, 12, 11, 9, 7, 4});
  const bool is_young = traits.age < 35;
  const bool is_old = traits.age >= 60;
  traits.family = is_young ? pick(random, {35, 22, 39, 3, 1})
                  : is_old ? pick(random, {20, 48, 18, 4, 10})
                           : pick(random, {9, 13, 60, 6, 12});
  const int children = is_young || is_old ? pick(random, {65, 30, 5}) : pick(random, {30, 52, 18});
  const std::array members{1, 2, 2 + children, 1 + children, 3 + children};
  traits.members = members[traits.family - 1];
  const std::array female{is_old ? 0.7 : 0.4, 0.03, 0.02, 0.85, 0.05};
  traits.sex = 1 + one_if(random.chance(female[traits.family - 1]));
}

void draw_work(Traits& traits, SeededRandom& random) {
  const double retired = traits.age >= 65 ? 250 : traits.age >= 60 ? 50 : 3;
  traits.work = pick(random, {72, 11, 20.0 - 4 * traits.town_size, retired});
  traits.earners = one_if(traits.work != kNoWork);
  for (int other = 1; other < std::min(traits.members, traits.age >= 50 ? 4 : 2); ++other) {
    traits.earners += one_if(random.chance(traits.work == kNoWork ? 0.15 : 0.45));
  }
  if (traits.work == kEmployed) {
    traits.industry = pick(random, {1, 12, 32, 20, 5.0 * traits.town_size, 20});
    traits.firm_size = pick(random, {35, 35, 12.0 * traits.town_size});
  } else if (traits.work == kSelfEmployed) {
    traits.industry = pick(random, {60.0 - 19 * traits.town_size, 18, 10, 28, 3, 22});
    traits.firm_size = 1;
  } else if (traits.work == kPublicServant) {
    traits.industry = 7;
    traits.firm_size = 3;
  }
}

void draw_home(Traits& traits, SeededRandom& random) {
  const double owning = std::exp((traits.age - 38) / 11.0 + 0.35 * (traits.members - 3) -
                                 0.4 * (traits.town_size - 2));
  traits.tenure = pick(random, {owning, 0.85, traits.firm_size == 3 ? 0.35 : 0.03});
  traits.building = traits.tenure == kOwned
                        ? pick(random, {90, 1, 3.0 * traits.town_size * traits.town_size})
                        : pick(random, {18, 45, 18.0 * traits.town_size});
  const std::array wooden{0.9, 0.4, 0.0};
  traits.structure = random.chance(wooden[traits.building - 1]) ? kWood : kConcrete;
}

Traits draw_traits(SeededRandom& random) {
  Traits traits{};
  traits.region = pick(random, {11, 33, 18, 17, 10, 11});
  const bool is_urban = traits.region == 2 || traits.region == 4;
  traits.town_size = is_urban ? pick(random, {12, 38, 50}) : pick(random, {38, 45, 17});
  draw_family(traits, random);
  draw_work(traits, random);
  draw_home(traits, random);
  // Cities and people who live alone are sampled more thinly.
  traits.weight = (4 + 3 * traits.town_size + (is_urban ? 4 : 0)) * (traits.members == 1 ? 3 : 1);
  return traits;
}

/// The logarithm of a household's standard of living, about 0 for a usual one.
double draw_means(const Traits& traits, SeededRandom& random) {
  const double from_peak = (traits.age - 53) / 25.0;
  return 0.08 * (traits.earners - 1) + 0.06 * traits.firm_size + 0.04 * (traits.town_size - 2) -
         0.2 * from_peak * from_peak - (traits.sex == 2 ? 0.12 : 0) + 0.3 * random.normal();
}

/// One kind of spending: lognormal where there is any.
struct Spending {
  /// For three people of usual means.
  double median;
  /// Elasticities, to means and to the number of members.
  double by_means;
  double by_members;
  double spread;
  double chance = 1;
};

std::array<Spending, kHouseholdAmounts.size() - 1> habits_of(const Traits& traits) {
  const std::array housing{Spending{7000, 1, 0, 1.3, 0.45},
                           Spending{36000.0 + 9000 * traits.town_size, 0.6, 0.15, 0.3},
                           Spending{18000, 0.4, 0.1, 0.5}};
  const bool has_pupils = traits.family >= kParents && traits.age >= 30 && traits.age < 60;
  const double heating = (traits.region == 1 ? 1.25 : 1) * (traits.building == kDetached ? 1 : 0.8);
  return {{
      {66000, 0.6, 0.5, 0.2},                                          // food
      housing[traits.tenure - 1],                                      // housing
      {19000 * heating, 0.3, 0.55, 0.25},                              // utilities
      {6500, 1.1, 0.4, 0.75},                                          // furniture
      {9000, 1.6, 0.35, 0.7, 0.97},                                    // clothing
      {4000.0 + 90 * traits.age, 0.8, 0.3, 0.8, 0.98},                 // health
      {38000.0 - 4500 * traits.town_size, 1.1, 0.45, 0.6},             // transport
      {400.0 * traits.age, 1.3, 0.9, 0.85, has_pupils ? 0.85 : 0.03},  // education
      {23000, 1.4, 0.3, 0.55},                                         // recreation
      {20000.0 + 600 * traits.age, 1.6, 0.2, 0.55},                    // other
  }};
}

Household draw_household(SeededRandom random) {
  const Traits traits = draw_traits(random);
  Household household{.traits = std::bit_cast<decltype(Household::traits)>(traits), .amounts = {}};
  const double means = draw_means(traits, random);
  const double size = std::log(traits.members / 3.0);
  std::size_t column = 1;
  for (const Spending& habit : habits_of(traits)) {
    const double level =
        habit.by_means * means + habit.by_members * size + habit.spread * random.normal();
    const std::int64_t amount =
        random.chance(habit.chance) ? std::llround(habit.median * std::exp(level)) : 0;
    household.amounts[column++] = amount;
    household.amounts[0] += amount;
  }
  return household;
}

}  // namespace

std::vector<Household> simulate_households(const HouseholdsOptions& options) {
  check_range("--households", static_cast<double>(options.households), 1, 1e6);
  std::vector<Household> households(options.households);
  parallel_ranges(households.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      households[index] = draw_household(SeededRandom(mix(options.seed, index)));
    }
  });
  return households;
}

}  // namespace ashtrace
