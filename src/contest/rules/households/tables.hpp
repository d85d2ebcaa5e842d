#pragma once

// The files of the rule set, and their contents.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/households/layout.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest::households {

/// The code of `*` in every quasi-identifier.
inline constexpr std::uint32_t kHidden = 0;
/// A quasi-identifier with more values is too fine to be tabulated.
inline constexpr std::size_t kMostTabulated = 64;

/// By column, then row.
struct Table {
  std::vector<std::vector<std::uint32_t>> traits;
  /// NaN where unknown. There is one column at least.
  std::vector<std::vector<double>> amounts;

  std::size_t rows() const { return amounts[0].size(); }
  Table pick(std::span<const PersonId> picked) const;
};

/// Households are called by their row in the original, from 1.
class Numbering {
 public:
  explicit Numbering(std::size_t households);
  Numbering(const Numbering&) = delete;
  Numbering& operator=(const Numbering&) = delete;

  const Codes& names() const { return names_; }

 private:
  std::vector<std::string> texts_;
  Codes names_;
};

struct Submission {
  Table table;
  /// The household that each row is said to come from.
  std::vector<PersonId> declared;
};

/// An original, and the files that take their columns from it. The file must outlive it.
class Survey {
 public:
  explicit Survey(const File& original, std::size_t most_rows);

  const Table& table() const { return table_; }
  /// How many codes a quasi-identifier has, with that of `*`.
  std::size_t value_count(std::size_t trait) const { return values_[trait].size(); }
  std::vector<std::string_view> amount_names() const;

  /// In the order of the declared households.
  Submission read_submission(const File& file) const;

  /// With a first column `row`, unless `declared` is empty.
  std::string write(const Table& table, std::span<const PersonId> declared = {}) const;

  /// Shows each amount with chance `share`, but for one of each household, which is asked for.
  std::string write_knowledge(const Table& table, double share, RandomSource& random) const;

 private:
  std::optional<std::uint32_t> find_value(std::size_t trait, std::string_view text) const;
  void read_row(const Sheet& sheet, std::size_t row, std::span<const std::size_t> column_of,
                Table& table, Faults& faults) const;

  Sheet sheet_;
  Layout layout_;
  /// Those that the layout names, in order.
  std::vector<std::size_t> columns_;
  std::vector<Codes> values_;
  /// So that "2.0" is "2".
  std::vector<std::map<double, std::uint32_t>> by_number_;
  std::vector<bool> has_negatives_;
  Table table_;
};

/// What attackers know. The file must outlive it, and so must any release that it has read.
struct Knowledge {
  explicit Knowledge(const File& file);

  Table read_release(const File& release);

  std::vector<std::string_view> trait_names;
  std::vector<std::string_view> amount_names;
  std::vector<Codes> values;
  Table table;
  /// For each household, the amount to estimate.
  std::vector<std::uint32_t> asked;
};

File write_estimates(std::span<const double> estimates);
std::vector<double> read_estimates(const File& guess, std::size_t households);

}  // namespace ashtrace::contest::households
