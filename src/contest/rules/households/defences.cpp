#include "ashtrace/contest/rules/households/defences.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/contest/linkage/lookalikes.hpp"
#include "ashtrace/contest/rules/households/utility.hpp"

namespace ashtrace::contest::households {
namespace {

void add_noise(Table& table, double spread, SeededRandom& random) {
  for (auto& amounts : table.amounts) {
    for (double& amount : amounts) {
      amount *= std::exp(spread * random.normal() - spread * spread / 2);
    }
  }
}

void hide(Table& table, double share, SeededRandom& random) {
  for (auto& codes : table.traits) {
    for (std::uint32_t& code : codes) {
      code = random.chance(share) ? kHidden : code;
    }
  }
}

void redraw(Table& table, double share, SeededRandom& random) {
  for (auto& codes : table.traits) {
    const std::vector<std::uint32_t> pool = codes;
    for (std::uint32_t& code : codes) {
      code = random.chance(share) ? pool[random.below(pool.size())] : code;
    }
  }
}

void average(Table& table, std::span<const PersonId> group) {
  for (auto& codes : table.traits) {
    const PersonId usual = std::ranges::max(group, {}, [&](PersonId member) {
      return std::ranges::count(group, codes[member], [&](PersonId other) { return codes[other]; });
    });
    for (const PersonId member : group) {
      codes[member] = codes[usual];
    }
  }
  for (auto& amounts : table.amounts) {
    double sum = 0;
    for (const PersonId member : group) {
      sum += amounts[member];
    }
    for (const PersonId member : group) {
      amounts[member] = sum / static_cast<double>(group.size());
    }
  }
}

void shuffle_columns(Table& table, std::span<const PersonId> group, SeededRandom& random) {
  const auto shuffle = [&](auto& column) {
    for (std::size_t left = group.size(); left > 1; --left) {
      std::swap(column[group[left - 1]], column[group[random.below(left)]]);
    }
  };
  std::ranges::for_each(table.traits, shuffle);
  std::ranges::for_each(table.amounts, shuffle);
}

/// A column of whole numbers stays one.
void round_as_original(Table& table, const Table& original) {
  for (std::size_t column = 0; column < table.amounts.size(); ++column) {
    if (std::ranges::all_of(original.amounts[column],
                            [](double amount) { return amount == std::round(amount); })) {
      for (double& amount : table.amounts[column]) {
        amount = std::round(amount);
      }
    }
  }
}

}  // namespace

std::vector<Method> sample_defences() {
  return with_usual_defences({
      {"noise", "Multiplies each amount by a lognormal factor.", {{"spread", 0.3, 0, 2}}},
      {"hide", "Replaces a share of the quasi-identifiers by `*`.", {{"share", 0.5}}},
      {"redraw",
       "Replaces a share of the quasi-identifiers by other households', and adds noise.",
       {{"share", 0.3}, {"spread", 0.3, 0, 2}}},
      {"average",
       "Gives each group of lookalikes its commonest quasi-identifiers and its mean amounts.",
       {{"size", 3, 1, 100}}},
      {"shuffle",
       "Shuffles each column on its own within groups of lookalikes.",
       {{"size", 5, 1, 100}}},
      {"delete", "Leaves out a share of the households.", {{"share", 0.2, 0, 0.5}}},
  });
}

Submission defend(const Survey& survey, std::string_view name, std::span<const double> parameters,
                  std::uint64_t seed) {
  SeededRandom random(seed);
  Table table = survey.table();
  const std::size_t households = table.rows();
  const PeopleApart apart = RowDistance(survey, survey.table());
  std::vector<PersonId> declared = declare_owners(name, parameters, households, apart, random);
  if (name == "noise") {
    add_noise(table, parameters[0], random);
  } else if (name == "hide") {
    hide(table, parameters[0], random);
  } else if (name == "redraw") {
    redraw(table, parameters[0], random);
    add_noise(table, parameters[1], random);
  } else if (name == "average" || name == "shuffle") {
    const Groups<PersonId> groups =
        group_lookalikes(households, std::lround(parameters[0]), apart, random);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      name == "average" ? average(table, groups[group])
                        : shuffle_columns(table, groups[group], random);
    }
  } else if (name == "delete") {
    random.shuffle(std::span(declared));
    declared.resize(households -
                    static_cast<std::size_t>(parameters[0] * static_cast<double>(households)));
    std::ranges::sort(declared);
    table = table.pick(declared);
  }
  round_as_original(table, survey.table());
  return {std::move(table), std::move(declared)};
}

}  // namespace ashtrace::contest::households
