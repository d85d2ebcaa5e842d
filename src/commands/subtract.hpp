#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/risk/subtraction.hpp"

namespace ashtrace {

/// Tables of one source, and how they relate.
struct RelatedTables {
  std::vector<std::string> paths;
  /// More tables, each of only some of the people.
  std::vector<std::string> subgroups;
  std::vector<std::string> nestings;
  /// One for each of `paths` and then `subgroups`, or none.
  std::vector<std::string> slots;
  std::optional<int> round_to;
  /// How each is read; its path and slot are not used.
  CountsSource reading;

  std::vector<std::string> inputs() const;
};

struct RelatedReading {
  std::vector<LabelledTable> tables;
  std::vector<Nesting> nestings;
  std::vector<std::string> notes;
};

RelatedReading read_related(const RelatedTables& related);

/// Throws InputError if it has `words_not_read`.
void check_counts_are_read(const LabelledTable& table, std::string_view other_remedy = "");

struct SubtractOptions {
  RelatedTables tables;
  SubtractionOptions subtraction;
  std::optional<std::string> output;
};

/// The hidden cells and small groups that tables give away together. Any is a breach.
Outcome run_subtract(const SubtractOptions& options);

}  // namespace ashtrace
