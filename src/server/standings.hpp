#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ashtrace/server/history.hpp"
#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

constexpr std::array kGoals = {contest::Goal::kIdentity, contest::Goal::kAttribute};

/// The highest success for each goal that was tried.
struct Best {
  std::optional<double> identity;
  std::optional<double> attribute;

  void add(const contest::AttackScore& scored);
};

/// Among the attackers of a defence, in place of a team.
constexpr Id kBuiltIn = 0;

struct Standing {
  const Team* team = nullptr;

  /// The latest. With none, the team has no rank as a defender.
  const Submission* defence = nullptr;
  std::map<Id, Best> by_attacker;
  Best worst;
  double safety = 0;
  double total = 0;
  int rank = 0;

  /// Summed over rivals: the best success against any of their defences, so that replacing one
  /// takes nobody's points away.
  double identity_points = 0;
  double attribute_points = 0;
  /// 0 for a team that hasn't attacked.
  int attack_rank = 0;

  double attack_points() const { return identity_points + attribute_points; }
};

/// As of submission `last`, best defender first. Equal scores share a rank. They point into
/// `history`.
std::vector<Standing> standings(const History& history, Id last, const Settings& settings);

}  // namespace ashtrace::server
