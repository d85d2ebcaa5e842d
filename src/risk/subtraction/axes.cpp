#include "ashtrace/risk/subtraction/axes.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/subtraction/leaves.hpp"
#include "ashtrace/risk/subtraction/nestings.hpp"
#include "ashtrace/risk/subtraction/spellings.hpp"

namespace ashtrace::subtraction {
namespace {

using Kind = LabelColumn::Kind;
using Tables = std::vector<LabelledTable>;
/// The kind and, for a subgroup, the key of a column.
using AxisKey = std::pair<Kind, std::string>;

const AxisKey kPlaces{Kind::kPlace, ""};

/// Whether `coarse` only describes `fine`, as a tower's name or district does.
bool describes(const LabelColumn& coarse, const LabelColumn& fine) {
  if (fine.kind == Kind::kTime || coarse.labels.size() < 2) {
    return false;
  }
  std::vector<std::uint32_t> code_of(fine.labels.size(), kEveryLabel);
  for (std::size_t row = 0; row < fine.codes.size(); ++row) {
    if (const std::uint32_t code = fine.codes[row]; code != kEveryLabel) {
      if (coarse.codes[row] == kEveryLabel ||
          (code_of[code] != kEveryLabel && code_of[code] != coarse.codes[row])) {
        return false;
      }
      code_of[code] = coarse.codes[row];
    }
  }
  return true;
}

/// Decides which axis each column and each nesting belongs to.
class AxisSorter {
 public:
  AxisSorter(const Tables& tables, const std::vector<Nesting>& nestings)
      : of_nesting(nestings.size()), tables_(tables) {
    // Twice, as a later file may show that an earlier one is of places.
    for (int pass = 0; pass < 2; ++pass) {
      for (std::size_t i = 0; i < nestings.size(); ++i) {
        of_nesting[i] = axis_of(nestings[i]);
        for (const std::string& level : nestings[i].levels) {
          moved_[level] = of_nesting[i];
        }
      }
    }
    for (const LabelledTable& table : tables) {
      for (const LabelColumn& coarse : table.columns) {
        for (const LabelColumn& fine : table.columns) {
          if (coarse.kind == Kind::kSubgroup && !moved_.contains(coarse.key) &&
              axis_of(fine) != axis_of(coarse) && always_describes(coarse.key, fine.key)) {
            moved_[coarse.key] = axis_of(fine);
          }
        }
      }
    }
  }

  AxisKey axis_of(const LabelColumn& column) const {
    if (column.kind != Kind::kSubgroup) {
      return {column.kind, ""};
    }
    const auto moved = moved_.find(column.key);
    return moved == moved_.end() ? AxisKey(Kind::kSubgroup, column.key) : moved->second;
  }

  std::vector<AxisKey> of_nesting;

 private:
  static const LabelColumn* find(const LabelledTable& table, const std::string& key) {
    const auto column = std::ranges::find(table.columns, key, &LabelColumn::key);
    return column == table.columns.end() ? nullptr : &*column;
  }

  bool always_describes(const std::string& coarse, const std::string& fine) const {
    return std::ranges::all_of(tables_, [&](const LabelledTable& table) {
      return find(table, coarse) == nullptr || find(table, fine) == nullptr ||
             describes(*find(table, coarse), *find(table, fine));
    });
  }

  /// A nesting is of places unless it names subgroups' columns alone.
  AxisKey axis_of(const Nesting& nesting) const {
    std::optional<AxisKey> axis;
    for (std::size_t level = 0; level < nesting.levels.size(); ++level) {
      const std::string& key = nesting.levels[level];
      const auto moved = moved_.find(key);
      if (nesting.names_places || (moved != moved_.end() && moved->second == kPlaces)) {
        return kPlaces;
      }
      const auto names_it = [&](const LabelledTable& table) {
        return find(table, key) != nullptr && find(table, key)->kind == Kind::kSubgroup;
      };
      if (std::ranges::any_of(tables_, names_it)) {
        axis = axis.value_or(moved != moved_.end() ? moved->second : AxisKey(Kind::kSubgroup, key));
      } else if (lists_places(labels_at(nesting, level))) {
        return kPlaces;
      }
    }
    return axis.value_or(kPlaces);
  }

  bool lists_places(const std::vector<std::string>& labels) const {
    return std::ranges::any_of(tables_, [&](const LabelledTable& table) {
      return std::ranges::any_of(table.columns, [&](const LabelColumn& column) {
        return column.kind != Kind::kSubgroup &&
               2 * count_shared(column.labels, labels) > column.labels.size();
      });
    });
  }

  const Tables& tables_;
  std::map<std::string, AxisKey> moved_;
};

/// The columns of one axis, table after table.
struct AxisColumns {
  std::vector<const LabelColumn*> columns;
  /// For each table, its first column, and then their number.
  std::vector<std::size_t> starts{0};

  Columns of(std::size_t table) const {
    return Columns(columns).subspan(starts[table], starts[table + 1] - starts[table]);
  }
};

void add_own_nestings(const AxisColumns& all, Nesting& nesting) {
  for (std::size_t table = 0; table + 1 < all.starts.size(); ++table) {
    if (all.of(table).size() > 1) {
      nesting = join(std::move(nesting), nesting_in(all.of(table)));
    }
  }
  for (const LabelColumn* fine : all.columns) {
    for (const LabelColumn* coarse : all.columns) {
      if (const Nesting cells = nesting_by_grid(*fine, *coarse); !cells.rows.empty()) {
        nesting = join(std::move(nesting), cells);
      }
    }
  }
}

/// A row's label is what its columns hold in common. Returns the leaves of each.
Groups<std::uint32_t> label_rows(Columns columns, std::span<const Groups<std::uint32_t>> held,
                                 std::size_t rows, Cut& cut) {
  using Codes = std::vector<std::uint32_t>;
  std::map<Codes, std::uint32_t> label_of{{Codes(columns.size(), kEveryLabel), 0}};
  std::vector<const std::uint32_t*> labels(rows);
  Codes codes(columns.size());
  for (std::size_t row = 0; row < rows; ++row) {
    std::ranges::transform(columns, codes.begin(),
                           [&](const LabelColumn* column) { return column->codes[row]; });
    labels[row] = &label_of[codes];
  }
  Groups<std::uint32_t> leaves;
  for (auto& [own, label] : label_of) {
    label = cut.labels.size();
    std::string& name = cut.labels.emplace_back();
    std::optional<Codes> common;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (own[i] == kEveryLabel) {
        continue;
      }
      const auto its = held[i][own[i]];
      if (!common || its.size() < common->size()) {
        name = columns[i]->labels[own[i]];
      }
      Codes both;
      std::ranges::set_intersection(common ? std::span<const std::uint32_t>(*common) : its, its,
                                    std::back_inserter(both));
      common = std::move(both);
    }
    if (common) {
      leaves.add_group(*common);
    }
  }
  cut.label_of_row.reserve(rows);
  for (const std::uint32_t* label : labels) {
    cut.label_of_row.push_back(*label);
  }
  return leaves;
}

Cut make_cut(Columns columns, std::span<const Groups<std::uint32_t>> held, std::size_t rows,
             const Leaves& all) {
  Cut cut;
  const Groups<std::uint32_t> leaves = label_rows(columns, held, rows, cut);
  cut.first_implied = cut.total();
  const std::size_t count = all.names.size();
  cut.labels_of_leaf = gather_groups<std::uint32_t>(count, [&](const auto& add) {
    for (std::uint32_t label = 0; label < leaves.size(); ++label) {
      for (const std::uint32_t leaf : leaves[label]) {
        add(leaf, label);
      }
    }
  });
  cut.finest.assign(count, cut.is_whole() ? cut.total() : Cut::kUnnamed);
  if (leaves.items.empty()) {
    return cut;
  }
  const auto size_of = [&](std::uint32_t label) { return leaves[label].size(); };
  for (std::uint32_t label = 0; label < leaves.size(); ++label) {
    if (std::ranges::all_of(leaves[label], [&](std::uint32_t leaf) {
          return size_of(std::ranges::min(cut.labels_of_leaf[leaf], {}, size_of)) == size_of(label);
        })) {
      for (const std::uint32_t leaf : leaves[label]) {
        cut.finest[leaf] = label;
      }
    }
  }
  const auto [first, last] = std::ranges::minmax(leaves.items);
  for (std::size_t leaf = 0; leaf < all.days.size(); ++leaf) {
    if (all.days[leaf] < all.days[first] || all.days[leaf] > all.days[last]) {
      cut.finest[leaf] = Cut::kOutside;
    }
  }
  return cut;
}

/// Where small cells are left out, a place whose every cell is small has no row at all.
void imply_labels(const std::vector<std::string>& leaves, Cut& cut) {
  const std::uint32_t old_total = cut.total();
  for (std::size_t leaf = 0; leaf + 1 < leaves.size(); ++leaf) {
    if (cut.finest[leaf] == Cut::kUnnamed) {
      cut.finest[leaf] = cut.total();
      cut.labels.insert(cut.labels.end() - 1, leaves[leaf]);
    }
  }
  std::ranges::replace(cut.label_of_row, old_total, cut.total());
}

/// Tables that name nothing alike may hold each other's people, which would go unseen.
void check_related(const Axis& axis, const Tables& tables, std::size_t first_unlisted,
                   std::vector<std::string>& notes) {
  for (std::size_t one = 0; one < tables.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      bool are_related = axis.cuts[one].is_whole() || axis.cuts[other].is_whole();
      bool are_listed = true;
      for (std::size_t leaf = 0; leaf < axis.leaves.size(); ++leaf) {
        const bool in_one = !axis.cuts[one].labels_of_leaf[leaf].empty();
        const bool in_other = !axis.cuts[other].labels_of_leaf[leaf].empty();
        are_related = are_related || (in_one && in_other);
        are_listed = are_listed && (leaf < first_unlisted || (!in_one && !in_other));
      }
      if (are_related || are_listed) {
        continue;
      }
      const std::string fact = formatted("{} and {} have no {} in common", tables[other].name,
                                         tables[one].name, axis.name);
      if (axis.kind != Kind::kSubgroup) {
        throw InputError(fact +
                         "; give --nesting a file that lists each place with the zones that hold "
                         "it, as in place,district");
      }
      notes.push_back(fact +
                      ", so they are taken to count different people; if not, see --nesting.");
    }
  }
}

void check_not_mixed(const Tables& tables) {
  const auto with = [&](Kind kind) {
    return std::ranges::find_if(tables, [&](const LabelledTable& table) {
      return std::ranges::count(table.columns, kind, &LabelColumn::kind) > 0;
    });
  };
  const auto counts = with(Kind::kPlace);
  const auto flows = std::min(with(Kind::kOrigin), with(Kind::kDestination));
  if (counts != tables.end() && flows != tables.end() && counts != flows) {
    throw InputError(formatted(
        "{} has flows and {} has places; if it holds their departures or arrivals, call its column "
        "of places origin or destination",
        flows->name, counts->name));
  }
}

}  // namespace

std::vector<Axis> find_axes(const Tables& tables, const std::vector<Nesting>& nestings,
                            std::vector<std::string>& notes) {
  check_not_mixed(tables);
  const AxisSorter sorter(tables, nestings);
  std::map<AxisKey, AxisColumns> by_axis;
  for (const LabelledTable& table : tables) {
    for (const LabelColumn& column : table.columns) {
      by_axis[sorter.axis_of(column)];
    }
  }
  std::vector<Axis> axes;
  for (auto& [key, all] : by_axis) {
    for (const LabelledTable& table : tables) {
      for (const LabelColumn& column : table.columns) {
        if (sorter.axis_of(column) == key) {
          all.columns.push_back(&column);
        }
      }
      all.starts.push_back(all.columns.size());
    }
    const Kind kind = key.first;
    std::optional<Leaves> leaves;
    Nesting nesting;
    bool has_file = false;
    if (kind == Kind::kTime) {
      leaves = leaves_of_times(all.columns);
    } else {
      for (std::size_t i = 0; i < nestings.size(); ++i) {
        if (sorter.of_nesting[i] == (kind == Kind::kSubgroup ? key : kPlaces)) {
          nesting = join(std::move(nesting), nestings[i]);
          has_file = true;
        }
      }
      add_own_nestings(all, nesting);
    }
    if (kind == Kind::kSubgroup && nesting.rows.empty()) {
      leaves = leaves_of_bands(all.columns);
    }
    for (const LabelColumn* column : all.columns) {
      if (!has_file && !column->subtotal.empty()) {
        throw InputError(formatted(
            "'{}' seems to overlap other labels of its column, as a subtotal does, and may give a "
            "count away; "
            "give --nesting a file that says which labels hold which, as in place,district",
            column->subtotal));
      }
    }
    const bool is_matched_by_name = !leaves && !has_file;
    if (!leaves) {
      leaves = leaves_of_names(all.columns, nesting);
    }
    // A name that is spelled in two ways would cut the tables apart, and hide their leaks.
    if (has_file && leaves->first_unlisted < leaves->names.size()) {
      throw InputError(formatted(
          "--nesting lacks {} of the tables, such as '{}'; check the spelling, and list a place "
          "that is in no zone with a blank",
          counted(leaves->names.size() - leaves->first_unlisted, "label", "labels"),
          leaves->names[leaves->first_unlisted]));
    }
    leaves->names.emplace_back("(the rest)");

    const std::array<std::string, 5> names{"time", "place", "origin", "destination",
                                           all.columns[0]->name};
    Axis axis{kind, names[static_cast<std::size_t>(kind)], leaves->names, {}, is_matched_by_name};
    for (std::size_t table = 0; table < tables.size(); ++table) {
      axis.cuts.push_back(make_cut(all.of(table),
                                   std::span(leaves->of_label).subspan(all.starts[table]),
                                   tables[table].counts.size(), *leaves));
      if (tables[table].absent_below) {
        imply_labels(axis.leaves, axis.cuts.back());
      }
    }
    check_spelled_alike(axis, tables);
    check_related(axis, tables, leaves->first_unlisted, notes);
    axes.push_back(std::move(axis));
  }
  return axes;
}

}  // namespace ashtrace::subtraction
