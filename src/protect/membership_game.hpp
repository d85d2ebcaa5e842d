#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/protect/membership.hpp"
#include "ashtrace/protect/meter.hpp"

namespace ashtrace {

/// A table under a defence, as the game of membership needs it.
class GameTable {
 public:
  /// For an index into the targets, a score that is higher the likelier they are in one release.
  using Scorer = std::function<double(std::size_t target)>;

  GameTable() = default;
  GameTable(const GameTable&) = delete;
  GameTable& operator=(const GameTable&) = delete;
  virtual ~GameTable() = default;

  virtual std::size_t people() const = 0;
  /// In random order.
  virtual const std::vector<PersonId>& targets() const = 0;
  /// Makes a private release of everybody.
  virtual void measure(Meter& meter) const = 0;
  /// Whether hiding and rounding show another table without this target.
  virtual bool is_exposed(std::size_t target) const = 0;
  /// Makes a release of `people`, who are in ascending order, and an attack on it.
  virtual Scorer attack_release_of(std::span<const PersonId> people,
                                   RandomSource& random) const = 0;
};

/// With a budget, the defence is the private release. There must be two targets or more.
Membership play_membership(const GameTable& table, const std::optional<Budget>& budget,
                           std::uint64_t seed);

}  // namespace ashtrace
