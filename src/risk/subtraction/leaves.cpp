#include "ashtrace/risk/subtraction/leaves.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/subtraction/nestings.hpp"

namespace ashtrace::subtraction {
namespace {

/// From the first up to the second.
using Stretch = std::pair<std::int64_t, std::int64_t>;

constexpr std::int64_t kNoEnd = std::numeric_limits<std::int32_t>::max();

/// Cuts a line at both ends of every label. Returns the pieces that some label holds.
std::vector<Stretch> cut_line(const std::vector<std::vector<Stretch>>& columns, Leaves& leaves) {
  std::map<std::int64_t, int> openings;
  for (const auto& labels : columns) {
    for (const auto& [begin, end] : labels) {
      ++openings[begin];
      --openings[end];
    }
  }
  std::vector<Stretch> pieces;
  int open = 0;
  std::int64_t last = 0;
  for (const auto& [at, change] : openings) {
    if (open > 0) {
      pieces.emplace_back(last, at);
    }
    open += change;
    last = at;
  }
  for (const auto& labels : columns) {
    Groups<std::uint32_t>& held = leaves.of_label.emplace_back();
    for (const auto& [begin, end] : labels) {
      for (auto piece = std::ranges::lower_bound(pieces, begin, {}, &Stretch::first);
           piece != pieces.end() && piece->first < end; ++piece) {
        held.items.push_back(piece - pieces.begin());
      }
      held.close_group();
    }
  }
  leaves.first_unlisted = pieces.size();
  return pieces;
}

std::optional<Stretch> parse_band(std::string_view text) {
  const auto take = [&](std::string_view mark) {
    const bool is_there = text.starts_with(mark);
    text = trim(text.substr(is_there ? mark.size() : 0));
    return is_there;
  };
  const auto number = [&]() -> std::optional<std::int64_t> {
    std::uint16_t value = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
    text = trim({rest, text.end()});
    return error == std::errc() ? std::optional(value) : std::nullopt;
  };
  const bool is_under = take("<") || take("under");
  const auto first = number();
  std::optional<Stretch> band;
  if (!first) {
    return band;
  }
  if (is_under) {
    band = {0, *first};
  } else if (take("+")) {
    band = {*first, kNoEnd};
  } else if (take("-") || take("–") || take("to")) {
    band = {*first, number().value_or(-1) + 1};
  } else {
    band = {*first, *first + 1};
  }
  return text.empty() && band->first < band->second ? band : std::nullopt;
}

/// The level with the most of a column's labels; among equals, its namesake.
std::size_t level_of(const LabelColumn& column, const Nesting& nesting,
                     const std::vector<std::vector<std::string>>& labels) {
  std::size_t best = 0;
  const auto merit = [&](std::size_t level) {
    return std::pair(count_shared(column.labels, labels[level]),
                     nesting.levels[level] == column.key);
  };
  for (std::size_t level = 1; level < labels.size(); ++level) {
    best = merit(level) > merit(best) ? level : best;
  }
  return best;
}

}  // namespace

Leaves leaves_of_times(Columns columns) {
  // Only if every table has offsets can the hour that the clocks repeat be told apart.
  const bool by_instant =
      std::ranges::all_of(columns, [](const LabelColumn* column) { return column->has_offsets; });
  std::vector<std::vector<Stretch>> stretches;
  std::map<std::int64_t, Slot> slot_at;
  const auto place = [&](const Slot& slot) {
    return slot_at.try_emplace(by_instant ? slot.start : slot.local_start(), slot).first->first;
  };
  for (const LabelColumn* column : columns) {
    auto& own = stretches.emplace_back();
    for (const auto& [start, end] : column->spans) {
      own.emplace_back(place(start), place(end));
    }
  }
  Leaves leaves;
  for (const auto& [begin, end] : cut_line(stretches, leaves)) {
    const Slot& slot = slot_at[begin];
    leaves.names.push_back(format_local_time(slot.local_start()) +
                           (by_instant ? format_offset(slot.offset) : ""));
    leaves.days.push_back(slot.local_day());
  }
  return leaves;
}

std::optional<Leaves> leaves_of_bands(Columns columns) {
  std::vector<std::vector<Stretch>> stretches;
  bool has_band = false;
  for (const LabelColumn* column : columns) {
    auto& own = stretches.emplace_back();
    for (const std::string& label : column->labels) {
      const auto band = parse_band(lower_case(label));
      if (!band) {
        return std::nullopt;
      }
      own.push_back(*band);
      has_band = has_band || band->second > band->first + 1;
    }
    // In 0-10, 10-20, the upper ends are left out.
    std::vector<Stretch> sorted = own;
    std::ranges::sort(sorted);
    const auto touch = [](Stretch a, Stretch b) { return a.second == b.first + 1; };
    if (std::ranges::adjacent_find(sorted, touch) != sorted.end()) {
      for (Stretch& band : own) {
        band.second -= band.second != kNoEnd && band.second > band.first + 1 ? 1 : 0;
      }
    }
  }
  if (!has_band) {
    return std::nullopt;
  }
  Leaves leaves;
  for (const auto& [begin, end] : cut_line(stretches, leaves)) {
    leaves.names.push_back(end == kNoEnd      ? formatted("{}+", begin)
                           : end == begin + 1 ? formatted("{}", begin)
                                              : formatted("{}-{}", begin, end - 1));
  }
  return leaves;
}

Leaves leaves_of_names(Columns columns, const Nesting& nesting) {
  const std::size_t levels = nesting.levels.size();
  std::vector<std::vector<std::string>> labels;
  std::vector<std::map<std::string_view, std::vector<std::uint32_t>>> held(levels);
  std::size_t finest = 0;
  for (std::size_t level = 0; level < levels; ++level) {
    labels.push_back(labels_at(nesting, level));
    finest = labels[level].size() > labels[finest].size() ? level : finest;
    for (std::uint32_t leaf = 0; leaf < nesting.rows.size(); ++leaf) {
      held[level][nesting.rows[leaf][level]].push_back(leaf);
    }
  }
  Leaves leaves{.first_unlisted = nesting.rows.size()};
  for (std::vector<std::string> row : nesting.rows) {
    if (!row[finest].empty() && held[finest][row[finest]].size() == 1) {
      row = {row[finest]};
    }
    std::erase(row, "");
    leaves.names.push_back(join_words(row, "and"));
  }
  std::map<std::string_view, std::uint32_t> unlisted;
  for (const LabelColumn* column : columns) {
    Groups<std::uint32_t>& own = leaves.of_label.emplace_back();
    const std::size_t usual = level_of(*column, nesting, labels);
    for (const std::string& label : column->labels) {
      // One column may hold both places and their districts.
      std::size_t level = levels > 0 && held[usual].contains(label) ? usual : 0;
      while (level < levels && !held[level].contains(label)) {
        ++level;
      }
      if (level < levels) {
        own.add_group(held[level][label]);
        continue;
      }
      const auto [leaf, is_new] = unlisted.try_emplace(label, leaves.names.size());
      if (is_new) {
        leaves.names.push_back(label);
      }
      own.add_group({&leaf->second, 1});
    }
  }
  return leaves;
}

}  // namespace ashtrace::subtraction
