#include "ashtrace/contest/rules/pws2019/ranking.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

using Standings = std::map<std::string, Standing, std::less<>>;

/// The fields that one kind of attack fills.
struct Kind {
  File RoundSheets::* sheet;
  /// Marks the data sets whose defenders are scored on it.
  std::string_view mark;
  std::string_view name;
  double Standing::* privacy;
  double Standing::* left;
};

constexpr std::array kKinds{
    Kind{&RoundSheets::identity, "_IDP", "identity", &Standing::identity_privacy,
         &Standing::identity_left},
    Kind{&RoundSheets::trace, "_TRP", "trace", &Standing::trace_privacy, &Standing::trace_left}};

double read_share(const File& file, const Sheet& sheet, std::size_t row, std::size_t column) {
  const double share = to_number(sheet(row, column)).value_or(-1);
  if (share < 0 || share > 1) {
    refuse(file, sheet.line(row), "score", "a score must be a number from 0 to 1");
  }
  return share;
}

std::map<std::string, bool, std::less<>> read_validity(const File& file) {
  const Sheet sheet(file, {.header = "pubtraces,utility"});
  std::map<std::string, bool, std::less<>> is_valid;
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    is_valid[std::string(sheet(row, 0))] = read_share(file, sheet, row, 1) >= kUtilityFloor;
  }
  return is_valid;
}

void add_round(const RoundSheets& round, const Kind& kind, Standings& standings) {
  auto unseen = read_validity(round.utility);
  const File& whole = round.*kind.sheet;
  // The row of sums is a cell short.
  const File file{whole.name, whole.bytes.substr(0, whole.bytes.rfind("\nSUM,"))};
  const Sheet sheet(file, {.any_header = true});
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    const std::string_view dataset = sheet(row, 0);
    const auto entry = unseen.find(dataset);
    if (entry == unseen.end() || !dataset.starts_with("pubtraces_team")) {
      refuse(file, sheet.line(row), "data-set",
             "a data set is called pubtraces_team…, and has one row in each sheet");
    }
    if (!unseen.extract(entry).mapped()) {
      continue;
    }
    std::string_view owner = dataset.substr(dataset.find('_') + 1);
    owner = owner.substr(0, owner.find('_'));
    double least = 1;
    for (std::size_t column = 1; column < sheet.columns(); ++column) {
      const std::string_view attacker = sheet.header()[column];
      if (attacker != owner && !attacker.starts_with("Sec")) {
        const bool has_attacked = sheet(row, column) != "-" && !sheet(row, column).empty();
        const double privacy = has_attacked ? read_share(file, sheet, row, column) : 1;
        standings[std::string(attacker)].*kind.left += round.weight * privacy;
        least = std::min(least, privacy);
      }
    }
    if (owner != "team000" && dataset.find(kind.mark) != std::string_view::npos) {
      standings[std::string(owner)].*kind.privacy += round.weight * least;
    }
  }
  if (std::ranges::any_of(unseen, [](const auto& entry) { return entry.second; })) {
    refuse(file, 0, "data-set", "every valid data set of the sheet of utility needs a row");
  }
}

/// The overall winner, and the best defender of its kind, can't take a prize for attacks.
void give_awards(std::span<Standing> teams) {
  constexpr std::array kPlaces{"1st", "2nd", "3rd"};
  for (std::size_t place = 0; place < std::min(teams.size(), kPlaces.size()); ++place) {
    teams[place].awards.emplace_back(kPlaces[place]);
  }
  for (const Kind& kind : kKinds) {
    Standing& defender = *std::ranges::max_element(teams, {}, kind.privacy);
    defender.awards.push_back("best " + std::string(kind.name) + " defence");
    Standing* attacker = nullptr;
    for (Standing& team : teams.subspan(1)) {
      if (&team != &defender && (attacker == nullptr || team.*kind.left < attacker->*kind.left)) {
        attacker = &team;
      }
    }
    if (attacker != nullptr) {
      attacker->awards.push_back("best " + std::string(kind.name) + " attack");
    }
  }
}

}  // namespace

std::vector<Standing> rank(std::span<const RoundSheets> rounds) {
  Standings by_name;
  for (const RoundSheets& round : rounds) {
    for (const Kind& kind : kKinds) {
      add_round(round, kind, by_name);
    }
  }
  std::vector<Standing> standings;
  for (auto& [name, standing] : by_name) {
    standing.name = name;
    standing.is_team = name.starts_with("team");
    standings.push_back(standing);
  }
  std::ranges::stable_sort(standings, std::greater(), [](const Standing& standing) {
    return std::pair(standing.is_team, standing.total());
  });
  if (const auto teams = std::ranges::count_if(standings, &Standing::is_team); teams > 0) {
    give_awards(std::span(standings).first(teams));
  }
  return standings;
}

}  // namespace ashtrace::contest::pws2019
