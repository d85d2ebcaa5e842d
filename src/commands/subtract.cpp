#include "ashtrace/commands/subtract.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/labelled_reader.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {
namespace {

using Tables = std::vector<LabelledTable>;
using Deductions = std::vector<Deduction>;

constexpr std::size_t kMostLines = 10;
constexpr std::size_t kMostLabels = 4;

std::string whom(const Deduction& deduction, std::size_t most_labels) {
  std::string text;
  for (auto [axis, labels] : deduction.extents) {
    if (const std::size_t count = labels.size(); count > most_labels) {
      labels.resize(most_labels - 1);
      labels.push_back(formatted("{} more", count - labels.size()));
    }
    text += formatted("{}{} {}", text.empty() ? "" : "; ", axis, join_words(labels, "or"));
  }
  return text.empty() ? "the total" : text;
}

std::string list_text(const Deductions& deductions, const Tables& tables, bool are_cells) {
  std::string text;
  for (const Deduction& one :
       std::span(deductions).first(std::min(deductions.size(), kMostLines))) {
    const auto [low, high] = one.range;
    text += formatted("  {}{}: {}\n", are_cells ? tables[*one.table].name + ", " : "",
                      whom(one, kMostLabels),
                      low == high ? formatted("{}", low) : formatted("{} to {}", low, high));
  }
  if (deductions.size() > kMostLines) {
    text += formatted("  and {} more; -o lists them all\n",
                      with_commas(deductions.size() - kMostLines));
  }
  return text;
}

Json list_json(const Deductions& deductions, const Tables& tables, bool are_cells) {
  Json list = Json::array();
  for (const Deduction& one : deductions) {
    Json labels = Json::object();
    for (const auto& [axis, own] : one.extents) {
      labels[axis] = are_cells ? Json(own[0]) : Json(own);
    }
    list.push_back({{"table", one.table ? Json(tables[*one.table].name) : Json()},
                    {"labels", std::move(labels)},
                    {"low", one.range.low},
                    {"high", one.range.is_bounded() ? Json(one.range.high) : Json()}});
  }
  return list;
}

void write_findings(const std::string& path, const Subtraction& result, const Tables& tables) {
  Texts findings;
  Texts names;
  Texts labels;
  Integers lows;
  Numbers highs;
  for (const auto& [finding, list] : {std::pair("revealed", &result.revealed),
                                      {"small_group", &result.small_groups},
                                      {"narrowed", &result.narrowed}}) {
    for (const Deduction& one : *list) {
      findings.emplace_back(finding);
      names.push_back(one.table ? tables[*one.table].name : "");
      labels.push_back(whom(one, std::numeric_limits<std::size_t>::max()));
      lows.push_back(one.range.low);
      highs.push_back(one.range.is_bounded() ? static_cast<double>(one.range.high) : NAN);
    }
  }
  write_table(path,
              {{"finding", std::move(findings)},
               {"table", std::move(names)},
               {"labels", std::move(labels)},
               {"low", std::move(lows)},
               {"high", std::move(highs)}},
              Access::kOwnerOnly);
}

std::string table_text(const LabelledTable& table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const LabelColumn& column : table.columns) {
    names.push_back(column.name);
  }
  return formatted("{}: {}{}{}.\n", table.name, counted(table.counts.size(), "cell", "cells"),
                   names.empty() ? "" : " by " + join_words(names, "and"),
                   table.columns_not_read.empty()
                       ? ""
                       : "; not read: " + join_words(table.columns_not_read, "and"));
}

}  // namespace

std::vector<std::string> RelatedTables::inputs() const {
  std::vector<std::string> all = paths;
  all.insert(all.end(), subgroups.begin(), subgroups.end());
  all.insert(all.end(), nestings.begin(), nestings.end());
  return all;
}

RelatedReading read_related(const RelatedTables& related) {
  std::vector<std::string> paths = related.paths;
  for (const std::string& path : related.subgroups) {
    if (std::ranges::count(paths, path) == 0) {
      paths.push_back(path);
    }
  }
  if (!related.slots.empty() && related.slots.size() != paths.size()) {
    throw UsageError(formatted("--slots needs a length for each of the {} tables, not {}",
                               paths.size(), related.slots.size()));
  }
  RelatedReading result;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    CountsSource source = related.reading;
    source.path = paths[i];
    source.slot = related.slots.empty() || related.slots[i] == "none"
                      ? std::nullopt
                      : std::optional(related.slots[i]);
    auto [table, notes] = read_labelled(source, related.round_to);
    if (std::ranges::count(related.subgroups, paths[i]) > 0) {
      const std::string name = formatted("in {}", paths[i]);
      table.columns.push_back({.name = name,
                               .key = name,
                               .labels = {"yes"},
                               .codes = std::vector<std::uint32_t>(table.counts.size())});
    }
    result.tables.push_back(std::move(table));
    result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  }
  for (const std::string& path : related.nestings) {
    result.nestings.push_back(read_nesting(path, related.reading.encoding));
  }
  return result;
}

void check_counts_are_read(const LabelledTable& table, std::string_view other_remedy) {
  constexpr std::size_t kLongestQuoted = 12;
  if (!table.words_not_read.empty()) {
    const std::string& word = table.words_not_read.front();
    throw InputError(formatted(
        "{} has {} for a count, which is no usual mark for a hidden one, and may spell a number; "
        "write it in digits or as *{}",
        table.name, word.size() > kLongestQuoted ? "words" : "'" + word + "'", other_remedy));
  }
}

Outcome run_subtract(const SubtractOptions& options) {
  options.subtraction.check();
  if (options.output) {
    check_output(*options.output, options.tables.inputs());
  }
  auto [tables, nestings, notes] = read_related(options.tables);
  for (const LabelledTable& table : tables) {
    check_counts_are_read(table);
  }
  const Subtraction result = subtract(tables, nestings, options.subtraction);
  notes.insert(notes.end(), result.notes.begin(), result.notes.end());
  if (options.output) {
    write_findings(*options.output, result, tables);
  }

  std::string text;
  for (const LabelledTable& table : tables) {
    text += table_text(table);
  }
  for (const std::string& note : notes) {
    text += note + '\n';
  }
  text += formatted("Hidden cells: {}. Given away: {}. Narrowed, but not given away: {}.\n",
                    with_commas(result.hidden_cells), with_commas(result.revealed.size()),
                    with_commas(result.narrowed.size())) +
          list_text(result.revealed, tables, true) +
          formatted("Groups of fewer than {} that differences give away: {}.\n", result.k,
                    with_commas(result.small_groups.size())) +
          list_text(result.small_groups, tables, false);
  const bool is_complete =
      result.is_complete && std::ranges::none_of(tables, &LabelledTable::has_unread_remarks);
  if (!result.is_complete) {
    text += "Some sums were too tangled to solve, so leaks may have been missed.\n";
  }
  return {.summary = text,
          .json = to_text({{"leaks", result.leaks()},
                           {"complete", is_complete},
                           {"k", result.k},
                           {"hidden_cells", result.hidden_cells},
                           {"revealed", list_json(result.revealed, tables, true)},
                           {"small_groups", list_json(result.small_groups, tables, false)},
                           {"narrowed", list_json(result.narrowed, tables, true)},
                           {"notes", notes}}),
          .is_breach = result.leaks() > 0 || !is_complete};
}

}  // namespace ashtrace
