#include "ashtrace/risk/detail/sampling.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/risk/detail/crowds.hpp"

namespace ashtrace::detail {
namespace {

/// Lists of points to be drawn. A person's lists are together, and are numbered from 0.
struct Plan {
  std::vector<PersonId> people;
  /// For each of `people`, their first list, and then the number of lists.
  std::vector<std::size_t> first_list{0};
  Groups<Fact> lists;

  void add_list(std::size_t length) { lists.starts.push_back(lists.starts.back() + length); }

  void close_person(PersonId person) {
    if (lists.size() > first_list.back()) {
      people.push_back(person);
      first_list.push_back(lists.size());
    }
  }
};

/// One person's points, of which none repeats the one before it.
struct KeyedPoints {
  std::vector<std::uint64_t> keys;
  std::vector<Fact> points;
  std::size_t size = 0;

  void read(const PointView& view, PersonId person) {
    keys.resize(std::max(keys.size(), view.rows(person)));
    points.resize(keys.size());
    std::size_t count = 0;
    std::optional<std::uint64_t> previous;
    view.for_each_row(person, [&](const Fact& point) {
      const std::uint64_t key = view.key(point);
      keys[count] = key;
      points[count] = point;
      count += key != previous ? 1 : 0;
      previous = key;
    });
    size = count;
  }
};

/// The index of the first key from `i` on whose salted hash is under `bar`, or the number of keys.
/// On its own, the loop keeps all that it needs in registers.
[[gnu::noinline]] std::size_t find_low_hash(std::span<const std::uint64_t> keys, std::size_t i,
                                            std::uint64_t salt, std::uint64_t bar) {
  while (i < keys.size() && mix(keys[i] ^ salt) >= bar) {
    ++i;
  }
  return i;
}

/// Fills `out` with the distinct points whose salted keys hash lowest, in that order, so that each
/// of its prefixes is a uniform draw too.
void draw_points(const KeyedPoints& own, std::uint64_t salt, std::span<Fact> out,
                 std::vector<std::uint64_t>& hashes) {
  hashes.assign(out.size(), std::numeric_limits<std::uint64_t>::max());
  const std::span keys(own.keys.data(), own.size);
  for (std::size_t i = 0; (i = find_low_hash(keys, i, salt, hashes.back())) < keys.size(); ++i) {
    const std::uint64_t hash = mix(keys[i] ^ salt);
    if (std::ranges::find(hashes, hash) != hashes.end()) {
      continue;
    }
    std::size_t rank = out.size() - 1;
    for (; rank > 0 && hashes[rank - 1] > hash; --rank) {
      hashes[rank] = hashes[rank - 1];
      out[rank] = out[rank - 1];
    }
    hashes[rank] = hash;
    out[rank] = own.points[i];
  }
}

/// The same chances as draw_points gives, at a cost that doesn't grow with the points. `sorted` has
/// each distinct key once, with the index of its point.
void pick_points(const KeyedPoints& own, std::span<const hwy::K64V64> sorted, std::uint64_t salt,
                 std::span<Fact> out, std::vector<std::uint64_t>& picked) {
  SeededRandom random(salt);
  picked.clear();
  while (picked.size() < std::min(out.size(), sorted.size())) {
    if (const auto index = random.below(sorted.size()); std::ranges::count(picked, index) == 0) {
      out[picked.size()] = own.points[sorted[index].value];
      picked.push_back(index);
    }
  }
}

void sort_keys(const KeyedPoints& own, std::vector<hwy::K64V64>& sorted) {
  sorted.resize(own.size);
  for (std::size_t i = 0; i < own.size; ++i) {
    sorted[i] = {.value = i, .key = own.keys[i]};
  }
  hwy::VQSort(sorted.data(), sorted.size(), hwy::SortAscending());
  sorted.erase(std::ranges::unique(sorted, {}, &hwy::K64V64::key).begin(), sorted.end());
}

void draw_lists(const PointView& view, const Lottery& lottery, Plan& plan) {
  // Hashing all of a person's points again for each list pays only for the first few.
  constexpr std::size_t kHashedLists = 8;
  plan.lists.items.resize(plan.lists.starts.back());
  parallel_ranges(plan.people.size(), [&](std::size_t begin, std::size_t end) {
    KeyedPoints own;
    std::vector<hwy::K64V64> sorted;
    std::vector<std::uint64_t> scratch;
    for (std::size_t i = begin; i < end; ++i) {
      own.read(view, plan.people[i]);
      const std::size_t lists = plan.first_list[i + 1] - plan.first_list[i];
      if (lists > kHashedLists) {
        sort_keys(own, sorted);
      }
      for (std::size_t number = 0; number < lists; ++number) {
        const std::uint64_t salt = mix(lottery.tickets[plan.people[i]], number);
        const std::span<Fact> list = plan.lists[plan.first_list[i] + number];
        if (number < kHashedLists) {
          draw_points(own, salt, list, scratch);
        } else {
          pick_points(own, sorted, salt, list, scratch);
        }
      }
    }
  });
}

/// One list serves every number of points, through its prefixes.
Plan plan_lists(const Lottery& lottery, std::span<const std::uint32_t> sizes,
                std::vector<Quota> quotas) {
  std::ranges::sort(quotas, std::greater(), &Quota::points);
  std::uint64_t last_ticket = 0;
  for (const Quota& quota : quotas) {
    last_ticket = std::max(last_ticket, quota.last_ticket);
  }
  Plan plan;
  for (const PersonId person : lottery.order) {
    const std::uint64_t ticket = lottery.tickets[person];
    if (ticket > last_ticket) {
      break;
    }
    std::uint64_t planned = 0;
    for (const Quota& quota : quotas) {
      for (const std::uint64_t draws = quota.draws_of(ticket, sizes[person]); planned < draws;
           ++planned) {
        plan.add_list(quota.points);
      }
    }
    plan.close_person(person);
  }
  return plan;
}

Census take_census(const Lottery& lottery, std::span<const std::uint32_t> sizes,
                   const UnicityOptions& options) {
  const std::uint32_t most = std::ranges::max(options.points);
  Census census{.tickets = std::vector<std::vector<std::uint64_t>>(most + 1)};
  for (const std::uint32_t size : sizes) {
    if (size >= census.people.size()) {
      census.people.resize(size + 1);
    }
    ++census.people[size];
  }
  std::vector<std::uint64_t> wanted(most + 1);
  for (std::size_t size = 0; size <= most; ++size) {
    const std::uint64_t larger = size < most ? census.people_from(size + 1) : 0;
    wanted[size] = std::min(census.people_from(size) - larger, census.room(size, options));
  }
  std::uint64_t left = std::reduce(wanted.begin(), wanted.end());
  for (auto person = lottery.order.begin(); left > 0; ++person) {
    const std::uint32_t size = std::min(sizes[*person], most);
    if (census.tickets[size].size() < wanted[size]) {
      census.tickets[size].push_back(lottery.tickets[*person]);
      --left;
    }
  }
  return census;
}

}  // namespace

Lottery::Lottery(const Records& records, std::uint64_t seed) : tickets(records.people.size()) {
  std::vector<std::uint64_t> ranked(tickets.size());
  parallel_ranges(tickets.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t person = begin; person < end; ++person) {
      tickets[person] = mix(seed, hash_text(records.people[person]));
      ranked[person] = tickets[person] >> 32 << 32 | person;
    }
  });
  hwy::VQSort(ranked.data(), ranked.size(), hwy::SortAscending());
  order.assign(ranked.begin(), ranked.end());
  // The few whose tickets differ only in the half that made room for the person.
  for (std::size_t rank = 1; rank < order.size(); ++rank) {
    for (std::size_t at = rank; at > 0 && ranked[at] >> 32 == ranked[at - 1] >> 32 &&
                                tickets[order[at]] < tickets[order[at - 1]];
         --at) {
      std::swap(order[at], order[at - 1]);
    }
  }
}

ViewPanel::ViewPanel(const PointView& view, const Lottery& lottery, const UnicityOptions& options)
    : view_(view),
      lottery_(lottery),
      sizes_(options.subsets == Subsets::kUniform
                 ? view.count_points()
                 : view.count_points(std::ranges::max(options.points))),
      census_(take_census(lottery, sizes_, options)) {}

Sample ViewPanel::draw(const std::vector<Quota>& quotas) const {
  Plan plan = plan_lists(lottery_, sizes_, quotas);
  draw_lists(view_, lottery_, plan);
  Sample sample{.draws = std::vector<std::vector<Draw>>(quotas.size())};
  for (std::size_t i = 0; i < plan.people.size(); ++i) {
    const PersonId person = plan.people[i];
    for (std::size_t q = 0; q < quotas.size(); ++q) {
      const std::uint64_t draws = quotas[q].draws_of(lottery_.tickets[person], sizes_[person]);
      for (std::size_t number = 0; number < draws; ++number) {
        sample.draws[q].push_back(
            {person, plan.lists.starts[plan.first_list[i] + number] + quotas[q].points - 1});
      }
    }
  }
  sample.lists = std::move(plan.lists);
  return sample;
}

std::vector<CrowdSizes> ViewPanel::poll(const std::vector<Quota>& quotas,
                                        std::uint32_t enough) const {
  const Sample sample = draw(quotas);
  const Crowds crowds = count_crowds(view_, sample.lists, enough);
  std::vector<CrowdSizes> sizes;
  sizes.reserve(quotas.size());
  for (const std::vector<Draw>& draws : sample.draws) {
    sizes.push_back(tally_crowds(draws, crowds.sizes));
  }
  return sizes;
}

CrowdSizes tally_crowds(std::span<const Draw> draws, std::span<const std::uint32_t> crowds) {
  CrowdSizes sizes;
  for (const Draw& draw : draws) {
    ++sizes[crowds[draw.last]];
  }
  return sizes;
}

std::vector<int> sorted_points(const UnicityOptions& options) {
  std::vector<int> points = options.points;
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

}  // namespace ashtrace::detail
