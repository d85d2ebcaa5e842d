#include "ashtrace/io/detail/unnamed_totals.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/label_names.hpp"

namespace ashtrace::detail {
namespace {

using Kind = LabelColumn::Kind;

/// The sum of the rows that differ only in one column, apart from one label's own.
struct Slice {
  double low = 0;
  double high = 0;
  int above_zero = 0;
  std::optional<LabelledCount> own;
};

double high_of(const LabelledCount& count) {
  return count.high == LabelledCount::kNoBound ? INFINITY : static_cast<double>(count.high);
}

/// As a place's code and its name do.
bool label_alike(const LabelColumn& one, const LabelColumn& other) {
  return &one == &other || other.is_attribute ||
         (one.kind == other.kind && one.kind != Kind::kSubgroup);
}

std::map<std::uint64_t, Slice> slice(const LabelledTable& table, const LabelColumn& column,
                                     std::uint32_t label) {
  std::map<std::uint64_t, Slice> slices;
  for (std::size_t row = 0; row < table.counts.size(); ++row) {
    std::uint64_t key = 0;
    for (const LabelColumn& other : table.columns) {
      key = label_alike(column, other) ? key : mix(key, other.codes[row]);
    }
    Slice& one = slices[key];
    const LabelledCount& count = table.counts[row];
    if (column.codes[row] == label) {
      one.own = count;
    } else {
      one.low += count.low;
      one.high += table.absent_below ? INFINITY : high_of(count);
      one.above_zero += count.low > 0 ? 1 : 0;
    }
  }
  return slices;
}

/// Roughly the chance that a label which is no total would come so near to being the sum of the
/// others over `levels`. Nothing if it can't be that.
std::optional<double> chance_of_sum(const std::map<std::uint64_t, Slice>& slices, int levels) {
  constexpr double kNear = 0.05;
  double chance = 1;
  for (const auto& [key, one] : slices) {
    if (!one.own) {
      continue;
    }
    const double most = levels * high_of(*one.own);
    if (one.low > most || one.high < static_cast<double>(levels) * one.own->low) {
      return std::nullopt;
    }
    if (one.own->shown && one.above_zero >= 2 * levels) {
      const bool is_bounded = std::isfinite(one.high);
      const double near = ((is_bounded ? one.high : most) - one.low + 1) / *one.own->shown;
      chance *= is_bounded || near < kNear ? std::min(near, 1.0) : 1;
    }
  }
  return chance;
}

std::uint32_t largest_label(const LabelledTable& table, const LabelColumn& column) {
  std::vector<std::uint64_t> sums(column.labels.size());
  for (std::size_t row = 0; row < table.counts.size(); ++row) {
    sums[column.codes[row]] += table.counts[row].low;
  }
  return std::ranges::max_element(sums) - sums.begin();
}

/// Drops the label, and gives its rows the code `into`.
void replace_label(LabelColumn& column, std::uint32_t label, std::uint32_t into) {
  for (std::uint32_t& code : column.codes) {
    code = code == label ? into : code;
    code -= code > label && code != kEveryLabel ? 1 : 0;
  }
  column.labels.erase(column.labels.begin() + label);
  if (!column.positions.empty()) {
    column.positions.erase(column.positions.begin() + label);
  }
}

bool is_total(const std::string& word) {
  return word == "total" || word == "totals" || word == "subtotal";
}

bool speaks_of_a_total(const std::string& label) {
  const std::vector<std::string> words = words_of(label);
  return !words.empty() && (is_total(words.front()) || is_total(words.back()));
}

/// A pivot table writes "North Total" beside a blank for the finer label.
void read_pivot_totals(const LabelledTable& table, LabelColumn& column) {
  std::vector<bool> has_finer_rows(column.labels.size());
  for (std::size_t row = 0; row < column.codes.size(); ++row) {
    if (std::ranges::none_of(table.columns, [&](const LabelColumn& other) {
          return other.codes[row] == kEveryLabel;
        })) {
      has_finer_rows[column.codes[row]] = true;
    }
  }
  for (std::uint32_t label = column.labels.size(); label-- > 0;) {
    const std::string& text = column.labels[label];
    const std::size_t space = text.rfind(' ');
    if (!has_finer_rows[label] && space != std::string::npos &&
        is_total(lower_case(text.substr(space + 1)))) {
      const auto same = std::ranges::equal_range(column.labels, text.substr(0, space));
      if (!same.empty()) {
        replace_label(column, label, same.begin() - column.labels.begin());
      }
    }
  }
}

void find_by_sums(LabelledTable& table, LabelColumn& column, std::vector<std::string>& notes) {
  const std::uint32_t label = largest_label(table, column);
  const auto slices = slice(table, column, label);
  if (const auto chance = chance_of_sum(slices, 1);
      chance && (*chance < 0.05 || speaks_of_a_total(column.labels[label]))) {
    notes.push_back(formatted("In {}, '{}' is the sum of the others, and is taken for their total.",
                              table.name, column.labels[label]));
    for (LabelColumn& other : table.columns) {
      for (std::size_t row = 0; &other != &column && row < other.codes.size(); ++row) {
        if (column.codes[row] == label && label_alike(column, other)) {
          other.codes[row] = kEveryLabel;
        }
      }
    }
    replace_label(column, label, kEveryLabel);
    return;
  }
  // A country listed among its regions and their districts is half the sum of the others.
  for (const int levels : {2, 3}) {
    if (chance_of_sum(slices, levels).value_or(1) < 0.01) {
      column.subtotal = column.labels[label];
    }
  }
}

}  // namespace

void find_unnamed_totals(LabelledTable& table, std::vector<std::string>& notes) {
  const bool hides = table.absent_below ||
                     std::ranges::any_of(table.counts, [](const auto& one) { return !one.shown; });
  for (LabelColumn& column : table.columns) {
    if (column.kind == Kind::kTime) {
      continue;
    }
    read_pivot_totals(table, column);
    for (const std::string& label : column.labels) {
      if (column.labels.size() > 1 && lower_case(label).starts_with("of which")) {
        column.subtotal = label;
      }
    }
    const bool is_finest = std::ranges::none_of(table.columns, [&](const LabelColumn& other) {
      return label_alike(column, other) && other.labels.size() > column.labels.size();
    });
    if (!hides || !table.is_whole || !is_finest) {
      continue;
    }
    if (column.labels.size() > 2 && std::ranges::count(column.codes, kEveryLabel) == 0) {
      find_by_sums(table, column, notes);
    }
    for (const std::string& label : column.labels) {
      // "Total Fitness" is a place.
      if (speaks_of_a_total(label) &&
          (is_total(words_of(label).back()) ||
           std::ranges::count_if(column.labels, speaks_of_a_total) > 1)) {
        column.subtotal = label;
        break;
      }
    }
  }
}

}  // namespace ashtrace::detail
