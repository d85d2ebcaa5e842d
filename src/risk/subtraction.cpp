#include "ashtrace/risk/subtraction.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/subtraction/conventions.hpp"

namespace ashtrace {
namespace subtraction {
namespace {

constexpr int kUsualK = 5;

using Terms = std::span<const std::uint32_t>;

int default_k(const System& system) {
  std::int64_t k = 0;
  for (const Cell& cell : system.cells) {
    if (cell.is_hidden && cell.range.low <= 1 && cell.range.high < 1'000'000) {
      k = std::max(k, cell.range.high + 1);
    }
  }
  return k > 1 ? static_cast<int>(k) : kUsualK;
}

class Finder {
 public:
  Finder(const std::vector<Axis>& axes, const CellIndex& index, const System& system,
         std::size_t tables, const SubtractionOptions& options, Subtraction& result)
      : axes_(axes),
        index_(index),
        system_(system),
        bounds_(system.sums),
        tables_(tables),
        width_(options.width),
        needs_narrowed_(options.needs_narrowed),
        result_(result) {}

  void run() {
    bound_cells_and_unknowns();
    for (std::size_t cell = 0; cell < system_.cells.size(); ++cell) {
      std::uint64_t signature = 0;
      for (const std::uint32_t term : system_.sums.terms[cell]) {
        signature += ranges_[term].high > 0 ? mix(1, term) : 0;
      }
      considered_.insert(signature);
    }
    for (std::uint32_t unknown = 0; unknown < ranges_.size(); ++unknown) {
      if (is_small_group(ranges_[unknown]) && is_new({&unknown, 1})) {
        result_.small_groups.push_back({{}, extents_of({&unknown, 1}), ranges_[unknown]});
      }
    }
    bound_rests();
  }

 private:
  bool is_given_away(Range range) const { return range.high - range.low < width_; }

  bool is_small_group(Range range) const {
    return is_given_away(range) && range.low > 0 && range.high < result_.k;
  }

  /// Whether these are neither a table's cell nor a group that was already looked at.
  bool is_new(Terms terms) {
    std::uint64_t signature = 0;
    for (const std::uint32_t term : terms) {
      signature += mix(1, term);
    }
    return considered_.insert(signature).second;
  }

  std::vector<Range> solve(const WantedSums& wanted) {
    SumRanges answer = bounds_.solve(wanted);
    result_.is_complete = result_.is_complete && answer.is_complete;
    return std::move(answer.ranges);
  }

  /// Finds where the first `cells` ranges end too. That takes far more work than telling whether
  /// they are narrow, so if it meets the limit, the leaks have a try of their own.
  std::vector<Range> solve_to_the_ends(const WantedSums& wanted, std::size_t cells) {
    WantedSums whole = wanted;
    std::fill_n(whole.enough.begin(), cells, Range::kUnbounded);
    auto [ranges, is_complete] = bounds_.solve(whole);
    if (!is_complete) {
      std::ranges::transform(ranges, solve(wanted), ranges.begin(), [](Range one, Range other) {
        return Range{std::max(one.low, other.low), std::min(one.high, other.high)};
      });
      result_.notes.emplace_back("Some hidden cells may be narrowed further than is shown.");
    }
    return std::move(ranges);
  }

  void bound_cells_and_unknowns() {
    std::vector<std::size_t> hidden;
    for (std::size_t cell = 0; cell < system_.cells.size(); ++cell) {
      if (system_.cells[cell].is_hidden) {
        hidden.push_back(cell);
      }
    }
    std::ranges::sort(hidden, {}, [&](std::size_t cell) {
      return std::pair(system_.cells[cell].table, system_.cells[cell].key);
    });
    WantedSums wanted;
    for (const std::size_t cell : hidden) {
      wanted.terms.add_group(system_.sums.terms[cell]);
      // A cell that says more than its sum does may be given away by a range of any width.
      const bool says_more = system_.cells[cell].range != system_.sums.ranges[cell];
      wanted.enough.push_back(says_more ? Range::kUnbounded : width_);
    }
    for (std::uint32_t unknown = 0; unknown < system_.sums.unknowns; ++unknown) {
      wanted.terms.add_group({&unknown, 1});
      wanted.enough.push_back(width_);
    }
    const std::vector<Range> ranges =
        needs_narrowed_ ? solve_to_the_ends(wanted, hidden.size()) : solve(wanted);
    ranges_.assign(ranges.begin() + std::ssize(hidden), ranges.end());

    result_.hidden_cells = hidden.size();
    for (std::size_t i = 0; i < hidden.size(); ++i) {
      const Cell& cell = system_.cells[hidden[i]];
      const Range range{std::max(ranges[i].low, cell.range.low),
                        std::min(ranges[i].high, cell.range.high)};
      if (range != cell.range || range.is_exact()) {
        (is_given_away(range) ? result_.revealed : result_.narrowed)
            .push_back({cell.table, extents_of(cell), range});
      }
    }
  }

  /// For the open terms of a cell that is known exactly.
  void add_if_small(std::size_t cell, Terms open) {
    std::int64_t rest = system_.sums.ranges[cell].low;
    for (const std::uint32_t term : system_.sums.terms[cell]) {
      rest -= ranges_[term].is_exact() ? ranges_[term].low : 0;
    }
    if (is_small_group({rest, rest})) {
      result_.small_groups.push_back({system_.cells[cell].table, extents_of(open), {rest, rest}});
    }
  }

  /// Looks at what is left of each cell without the counts that are settled, and then without the
  /// cells that each table, or any, shows inside it.
  void bound_rests() {
    const std::size_t cells = system_.cells.size();
    Groups<std::uint32_t> open;
    for (std::size_t cell = 0; cell < cells; ++cell) {
      std::ranges::copy_if(system_.sums.terms[cell], std::back_inserter(open.items),
                           [&](std::uint32_t term) { return !ranges_[term].is_exact(); });
      open.close_group();
    }
    const auto shown_of = gather_groups<std::uint32_t>(ranges_.size(), [&](const auto& add) {
      for (std::uint32_t cell = 0; cell < cells; ++cell) {
        for (const std::uint32_t term : system_.cells[cell].is_hidden ? Terms() : open[cell]) {
          add(term, cell);
        }
      }
    });

    WantedSums wanted;
    std::vector<std::size_t> tables;
    std::vector<std::uint32_t> shared(cells);
    std::vector<std::uint32_t> rest;
    for (std::uint32_t cell = 0; cell < cells; ++cell) {
      const Terms terms = open[cell];
      const auto for_each_shown = [&](const auto& visit) {
        for (const std::uint32_t term : terms) {
          std::ranges::for_each(shown_of[term], visit);
        }
      };
      const auto consider = [&](std::size_t first_table, std::size_t end_table) {
        const auto is_inside = [&](std::uint32_t other) {
          return shared[other] == open[other].size() && shared[other] < terms.size() &&
                 system_.cells[other].table >= first_table &&
                 system_.cells[other].table < end_table;
        };
        rest.clear();
        std::int64_t least = 0;
        for (const std::uint32_t term : terms) {
          if (std::ranges::none_of(shown_of[term], is_inside)) {
            rest.push_back(term);
            least += ranges_[term].low;
          }
        }
        if (rest.size() < 2 || least >= result_.k || !is_new(rest)) {
          return;
        }
        if (rest.size() == terms.size() && system_.sums.ranges[cell].is_exact()) {
          add_if_small(cell, rest);
        } else {
          wanted.terms.add_group(rest);
          tables.push_back(system_.cells[cell].table);
        }
      };
      if (terms.size() > 1) {
        for_each_shown([&](std::uint32_t other) { ++shared[other]; });
        consider(0, 0);
        for (std::size_t table = 0; table < tables_; ++table) {
          consider(table, table + 1);
        }
        consider(0, tables_);
        for_each_shown([&](std::uint32_t other) { shared[other] = 0; });
      }
    }
    if (tables.empty()) {
      return;
    }
    wanted.enough.assign(tables.size(), width_);
    const std::vector<Range> ranges = solve(wanted);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      if (is_small_group(ranges[i])) {
        result_.small_groups.push_back({tables[i], extents_of(wanted.terms[i]), ranges[i]});
      }
    }
  }

  std::vector<Extent> extents_of(const Cell& cell) const {
    std::vector<Extent> extents;
    const std::vector<std::uint32_t> labels = index_.labels_of(cell);
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (const Cut& cut = axes_[axis].cuts[cell.table]; labels[axis] != cut.total()) {
        extents.push_back({axes_[axis].name, {cut.labels[labels[axis]]}});
      }
    }
    return extents;
  }

  std::vector<Extent> extents_of(Terms unknowns) const {
    std::vector<std::set<std::uint32_t>> leaves(axes_.size());
    for (const std::uint32_t unknown : unknowns) {
      for (const std::uint64_t atom : system_.atoms[unknown]) {
        const std::vector<std::uint32_t> own = index_.leaves_of(atom);
        for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
          leaves[axis].insert(own[axis]);
        }
      }
    }
    std::vector<Extent> extents;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (leaves[axis].size() < axes_[axis].leaves.size()) {
        Extent& extent = extents.emplace_back(axes_[axis].name);
        for (const std::uint32_t leaf : leaves[axis]) {
          extent.labels.push_back(axes_[axis].leaves[leaf]);
        }
      }
    }
    return extents;
  }

  const std::vector<Axis>& axes_;
  const CellIndex& index_;
  const System& system_;
  SumBounds bounds_;
  std::size_t tables_;
  std::int64_t width_;
  bool needs_narrowed_;
  Subtraction& result_;
  /// For each unknown. One that is not given away may be wider than it need be.
  std::vector<Range> ranges_;
  std::unordered_set<std::uint64_t> considered_;
};

}  // namespace
}  // namespace subtraction

void SubtractionOptions::check() const {
  check_range("--k", k.value_or(1), 1, 1e9);
  check_range("--width", width, 1, 1e9);
}

Subtraction subtract(const std::vector<LabelledTable>& tables, const std::vector<Nesting>& nestings,
                     const SubtractionOptions& options) {
  using namespace subtraction;
  options.check();
  for (const LabelledTable& table : tables) {
    if (!table.is_whole) {
      throw InputError(formatted(
          "{} has negative numbers, fractions or shares, and subtraction needs whole counts",
          table.name));
    }
  }
  Subtraction result;
  const std::vector<Axis> axes = find_axes(tables, nestings, result.notes);
  const CellIndex index(tables, axes);
  const System system = consistent_system(tables, axes, index, result.notes);
  result.k = options.k.value_or(default_k(system));
  Finder(axes, index, system, tables.size(), options, result).run();
  return result;
}

}  // namespace ashtrace
