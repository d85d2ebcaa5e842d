#include "ashtrace/risk/subtraction/cells.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::subtraction {
namespace {

constexpr double kMostAtoms = 500e6;
/// Those that may hold somebody, which take about 100 bytes each.
constexpr std::size_t kMostOpenAtoms = 20'000'000;

using CellMap = boost::unordered_flat_map<std::uint64_t, std::uint32_t>;

[[noreturn]] void refuse_size(std::string_view limit) {
  throw InputError(formatted(
      "the tables cut times, places and subgroups into more than {}; try a part of the period",
      limit));
}

}  // namespace

struct CellIndex::Listed {
  CellMap by_key;
  /// Whether it writes its zeros, or leaves them out, apart from the cells that it hides.
  bool sets_zeros_apart = false;
};

CellIndex::CellIndex(const std::vector<LabelledTable>& tables, const std::vector<Axis>& axes)
    : tables_(tables), axes_(axes), listed_(tables.size()) {
  double atoms = 1;
  for (const Axis& axis : axes) {
    atoms *= static_cast<double>(axis.leaves.size());
  }
  if (atoms > kMostAtoms) {
    refuse_size("500 million pieces");
  }
  for (std::uint32_t table = 0; table < tables.size(); ++table) {
    list_cells(table);
  }
}

CellIndex::~CellIndex() = default;

void CellIndex::list_cells(std::uint32_t table) {
  const LabelledTable& source = tables_[table];
  std::vector<Cell> cells;
  cells.reserve(source.counts.size());
  for (std::size_t row = 0; row < source.counts.size(); ++row) {
    const auto [low, high, shown] = source.counts[row];
    Cell cell{table, 0, {low, high == LabelledCount::kNoBound ? Range::kUnbounded : high}, !shown};
    for (const Axis& axis : axes_) {
      cell.key = cell.key * axis.cuts[table].labels.size() + axis.cuts[table].label_of_row[row];
    }
    cells.push_back(cell);
  }
  std::ranges::sort(cells, {}, &Cell::key);
  Listed& listed = listed_[table];
  listed.by_key.reserve(cells.size());
  const std::size_t first = cells_.size();
  for (const Cell& cell : cells) {
    listed.sets_zeros_apart = listed.sets_zeros_apart || (!cell.is_hidden && cell.range.high == 0);
    if (listed.by_key.emplace(cell.key, cells_.size()).second) {
      cells_.push_back(cell);
      continue;
    }
    Cell& same = cells_.back();
    same.range = {std::max(same.range.low, cell.range.low),
                  std::min(same.range.high, cell.range.high)};
    same.is_hidden = same.is_hidden && cell.is_hidden;
    if (same.range.low > same.range.high) {
      throw InputError(formatted(
          "{} gives one cell two different counts; keep one row for each, or give --zone if an "
          "hour is repeated",
          source.name));
    }
  }

  // A table of flows may lack its diagonal and still list its zeros.
  double full = 1;
  for (const Axis& axis : axes_) {
    const double labels = std::max(1U, axis.cuts[table].total());
    full *= axis.kind == LabelColumn::Kind::kDestination ? labels - 1 : labels;
  }
  listed.sets_zeros_apart =
      listed.sets_zeros_apart ||
      (!source.absent_below && static_cast<double>(cells_.size() - first) < full);
}

std::vector<std::uint32_t> CellIndex::labels_of(const Cell& cell) const {
  std::vector<std::uint32_t> labels(axes_.size());
  std::uint64_t key = cell.key;
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    const std::size_t count = axes_[axis].cuts[cell.table].labels.size();
    labels[axis] = key % count;
    key /= count;
  }
  return labels;
}

std::vector<std::uint32_t> CellIndex::leaves_of(std::uint64_t atom) const {
  std::vector<std::uint32_t> leaves(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    leaves[axis] = atom % axes_[axis].leaves.size();
    atom /= axes_[axis].leaves.size();
  }
  return leaves;
}

class CellIndex::Builder {
 public:
  Builder(const CellIndex& index, const std::vector<Convention>& conventions)
      : index_(index),
        axes_(index.axes_),
        conventions_(conventions),
        cells_(index.cells_),
        leaves_(axes_.size()),
        unlisted_(conventions.size()) {}

  System build() {
    std::uint64_t atom = 0;
    do {
      add_atom(atom++);
    } while (advance());

    System system;
    system.sums.unknowns = cells_of_unknown_.size();
    system.sums.terms = gather_groups<std::uint32_t>(cells_.size(), [&](const auto& add) {
      for (std::uint32_t unknown = 0; unknown < cells_of_unknown_.size(); ++unknown) {
        for (const std::uint32_t cell : cells_of_unknown_[unknown]) {
          add(cell, unknown);
        }
      }
    });
    system.atoms = gather_groups<std::uint64_t>(system.sums.unknowns, [&](const auto& add) {
      for (const auto& [own, unknown] : atoms_) {
        add(unknown, own);
      }
    });
    system.sums.ranges.reserve(cells_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      Cell& cell = cells_[i];
      if (i < index_.cells_.size() && cell.is_hidden && cell.range.is_bounded() &&
          conventions_[cell.table].hides_no_zero && index_.listed_[cell.table].sets_zeros_apart) {
        cell.range.low = std::clamp<std::int64_t>(1, cell.range.low, cell.range.high);
      }
      system.sums.ranges.push_back({is_unsure_total(cell) ? 0 : cell.range.low, cell.range.high});
    }
    system.cells = std::move(cells_);
    return system;
  }

 private:
  /// What a table says of an atom at its finest.
  enum class Word { kNothing, kZero, kListed, kUnlisted };

  bool advance() {
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      if (++leaves_[axis] < axes_[axis].leaves.size()) {
        return true;
      }
      leaves_[axis] = 0;
      check_cancelled();
    }
    return false;
  }

  bool is_unsure_total(const Cell& cell) const {
    std::uint64_t key = cell.key;
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      const Cut& cut = axes_[axis].cuts[cell.table];
      if (conventions_[cell.table].reach[axis] == Reach::kUnsure && !cut.is_whole() &&
          key % cut.labels.size() == cut.total()) {
        return true;
      }
      key /= cut.labels.size();
    }
    return false;
  }

  /// For kUnlisted, `key` tells the cell from the table's other unlisted ones.
  Word finest_word(std::size_t table, std::uint64_t& key) const {
    const Convention& convention = conventions_[table];
    const bool hides_absent = index_.tables_[table].absent_below.has_value();
    bool is_unnamed = false;
    key = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const Cut& cut = axes_[axis].cuts[table];
      const std::uint32_t label = cut.finest[leaves_[axis]];
      if (label == Cut::kOutside || (label >= cut.first_implied && !cut.is_whole() &&
                                     convention.reach[axis] != Reach::kEverybody)) {
        return Word::kNothing;
      }
      is_unnamed = is_unnamed || label == Cut::kUnnamed;
      key = key * cut.labels.size() + label;
    }
    if (is_unnamed) {
      return Word::kZero;
    }
    const CellMap& listed = index_.listed_[table].by_key;
    if (const auto cell = listed.find(key); cell != listed.end()) {
      return cells_[cell->second].range.high == 0 ? Word::kZero : Word::kListed;
    }
    return !convention.omits_small ? Word::kNothing : hides_absent ? Word::kUnlisted : Word::kZero;
  }

  /// Adds the table's listed cells that hold the atom, given their labels on the axes before.
  void find_cells(std::size_t table, std::size_t axis, std::uint64_t key) {
    if (axis == axes_.size()) {
      const CellMap& listed = index_.listed_[table].by_key;
      if (const auto cell = listed.find(key); cell != listed.end()) {
        found_.push_back(cell->second);
      }
      return;
    }
    const Cut& cut = axes_[axis].cuts[table];
    const auto labels = cut.labels_of_leaf[leaves_[axis]];
    key *= cut.labels.size();
    for (const std::uint32_t label : labels) {
      find_cells(table, axis + 1, key + label);
    }
    const Reach reach = conventions_[table].reach[axis];
    if (cut.is_whole() || !labels.empty() || reach == Reach::kPartWithAllInTotals ||
        (reach == Reach::kEverybody && cut.finest[leaves_[axis]] != Cut::kOutside)) {
      find_cells(table, axis + 1, key + cut.total());
    }
  }

  void add_atom(std::uint64_t atom) {
    std::uint64_t key = 0;
    for (std::size_t table = 0; table < conventions_.size(); ++table) {
      if (finest_word(table, key) == Word::kZero) {
        return;
      }
    }
    found_.clear();
    for (std::uint32_t table = 0; table < conventions_.size(); ++table) {
      find_cells(table, 0, 0);
      const std::optional<std::uint32_t> below = index_.tables_[table].absent_below;
      if (below && finest_word(table, key) == Word::kUnlisted) {
        const auto [cell, is_new] = unlisted_[table].try_emplace(key, cells_.size());
        if (is_new) {
          cells_.push_back({table, key, {0, *below - 1}, true});
        }
        found_.push_back(cell->second);
      }
    }
    if (found_.empty()) {
      return;
    }
    std::uint64_t signature = 0;
    for (const std::uint32_t cell : found_) {
      signature = mix(signature, cell);
    }
    const auto [unknown, is_new] = unknown_of_.try_emplace(signature, cells_of_unknown_.size());
    if (is_new) {
      cells_of_unknown_.add_group(found_);
    }
    atoms_.emplace_back(atom, unknown->second);
    if (atoms_.size() > kMostOpenAtoms) {
      refuse_size("20 million pieces that may hold somebody");
    }
  }

  const CellIndex& index_;
  const std::vector<Axis>& axes_;
  const std::vector<Convention>& conventions_;
  std::vector<Cell> cells_;
  /// Of the atom at hand.
  std::vector<std::uint32_t> leaves_;
  std::vector<std::uint32_t> found_;
  /// For each table, the cells that it hides by leaving them out.
  std::vector<CellMap> unlisted_;
  CellMap unknown_of_;
  Groups<std::uint32_t> cells_of_unknown_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> atoms_;
};

System CellIndex::to_system(const std::vector<Convention>& conventions) const {
  return Builder(*this, conventions).build();
}

}  // namespace ashtrace::subtraction
