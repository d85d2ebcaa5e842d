#include "ashtrace/risk/subtraction/nestings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "ashtrace/geo/grid.hpp"

namespace ashtrace::subtraction {
namespace {

using Row = std::vector<std::string>;

std::optional<Grid> grid_of(const LabelColumn& column) {
  const auto grid = column.frame == Frame::kNone
                        ? std::nullopt
                        : Grid::behind({column.frame, column.labels, column.positions});
  return grid && !grid->is_exact() ? grid : std::nullopt;
}

}  // namespace

std::vector<std::string> labels_at(const Nesting& nesting, std::size_t level) {
  std::set<std::string> labels;
  for (const Row& row : nesting.rows) {
    labels.insert(row[level]);
  }
  labels.erase("");
  return {labels.begin(), labels.end()};
}

std::size_t count_shared(std::span<const std::string> one, std::span<const std::string> other) {
  return std::ranges::count_if(
      one, [&](const std::string& label) { return std::ranges::binary_search(other, label); });
}

Nesting join(Nesting first, const Nesting& second) {
  // For each level of the second, the same one of the first.
  std::vector<std::optional<std::size_t>> same(second.levels.size());
  std::optional<std::pair<std::size_t, std::size_t>> key;
  std::pair<bool, std::size_t> best;
  for (std::size_t theirs = 0; theirs < second.levels.size(); ++theirs) {
    const Row their_labels = labels_at(second, theirs);
    for (std::size_t ours = 0; ours < first.levels.size(); ++ours) {
      const Row our_labels = labels_at(first, ours);
      const std::size_t shared = count_shared(their_labels, our_labels);
      const bool is_namesake = shared > 0 && first.levels[ours] == second.levels[theirs];
      if (is_namesake) {
        same[theirs] = ours;
      }
      if ((is_namesake || 2 * shared > std::min(our_labels.size(), their_labels.size())) &&
          std::pair(is_namesake, shared) > best) {
        best = {is_namesake, shared};
        key = {ours, theirs};
      }
    }
  }
  if (key) {
    same[key->second] = key->first;
  }
  Nesting joined{first.levels, {}, first.names_places || second.names_places};
  for (std::size_t theirs = 0; theirs < same.size(); ++theirs) {
    if (!same[theirs]) {
      same[theirs] = joined.levels.size();
      joined.levels.push_back(second.levels[theirs]);
    }
  }
  const auto add = [&](Row row, const Row& more) {
    row.resize(joined.levels.size());
    for (std::size_t theirs = 0; theirs < more.size(); ++theirs) {
      if (row[*same[theirs]].empty()) {
        row[*same[theirs]] = more[theirs];
      }
    }
    joined.rows.push_back(std::move(row));
  };
  std::multimap<std::string_view, std::size_t> by_key;
  for (std::size_t i = 0; key && i < second.rows.size(); ++i) {
    if (!second.rows[i][key->second].empty()) {
      by_key.emplace(second.rows[i][key->second], i);
    }
  }
  std::vector<bool> is_matched(second.rows.size());
  for (const Row& row : first.rows) {
    const auto [begin, end] = by_key.equal_range(key ? std::string_view(row[key->first]) : "");
    if (begin == end) {
      add(row, {});
    }
    for (auto match = begin; match != end; ++match) {
      is_matched[match->second] = true;
      add(row, second.rows[match->second]);
    }
  }
  for (std::size_t i = 0; i < second.rows.size(); ++i) {
    if (!is_matched[i]) {
      add({}, second.rows[i]);
    }
  }
  std::ranges::sort(joined.rows);
  joined.rows.erase(std::ranges::unique(joined.rows).begin(), joined.rows.end());
  return joined;
}

Nesting nesting_in(std::span<const LabelColumn* const> columns) {
  std::set<std::vector<std::uint32_t>> distinct;
  std::vector<std::uint32_t> codes(columns.size());
  for (std::size_t row = 0; row < columns[0]->codes.size(); ++row) {
    std::ranges::transform(columns, codes.begin(),
                           [&](const LabelColumn* column) { return column->codes[row]; });
    if (std::ranges::count(codes, kEveryLabel) == 0) {
      distinct.insert(codes);
    }
  }
  Nesting nesting;
  for (const LabelColumn* column : columns) {
    nesting.levels.push_back(column->key);
  }
  for (const auto& each : distinct) {
    Row& row = nesting.rows.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      row.push_back(columns[i]->labels[each[i]]);
    }
  }
  return nesting;
}

Nesting nesting_by_grid(const LabelColumn& fine, const LabelColumn& coarse) {
  const std::optional<Grid> grid = grid_of(coarse);
  if (!grid || fine.frame != coarse.frame ||
      !std::ranges::all_of(fine.positions, &Position::is_located)) {
    return {};
  }
  const std::optional<Grid> own = grid_of(fine);
  // Hexagons don't nest, nor do squares over degrees, whose columns differ from band to band.
  if (own && (own == grid || fine.frame != Frame::kMetres ||
              std::fmod(grid->width_m(), own->width_m()) != 0)) {
    return {};
  }
  Nesting nesting{{own ? own->name() : fine.key, grid->name()}};
  for (std::size_t i = 0; i < fine.labels.size(); ++i) {
    nesting.rows.push_back(
        {fine.labels[i], grid->cell_name(grid->cell_at(fine.positions[i], fine.frame))});
  }
  return nesting;
}

}  // namespace ashtrace::subtraction
