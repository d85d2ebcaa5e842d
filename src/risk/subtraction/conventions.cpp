#include "ashtrace/risk/subtraction/conventions.hpp"

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/subtraction/spellings.hpp"

namespace ashtrace::subtraction {
namespace {

void describe(const LabelledTable& table, std::size_t number, const Convention& convention,
              const std::vector<Axis>& axes, std::vector<std::string>& notes) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (convention.reach[axis] != Reach::kEverybody && !axes[axis].cuts[number].is_whole()) {
      notes.push_back(formatted("By {}, {} doesn't list everybody whom the tables count.",
                                axes[axis].name, table.name));
    }
  }
  if (!convention.omits_small) {
    notes.push_back(formatted("The rows that {} lacks can't all be {}, so they are unknown.",
                              table.name, table.absent_below ? "small" : "zero"));
  }
}

}  // namespace

System consistent_system(const std::vector<LabelledTable>& tables, const std::vector<Axis>& axes,
                         const CellIndex& index, std::vector<std::string>& notes) {
  std::vector<Convention> conventions(tables.size(), {std::vector(axes.size(), Reach::kEverybody)});
  System system;
  std::optional<std::size_t> table_at_fault;
  const auto is_consistent = [&] {
    System trial = index.to_system(conventions);
    if (const auto sum = SumBounds(trial.sums).contradiction()) {
      table_at_fault = trial.cells[*sum].table;
      return false;
    }
    system = std::move(trial);
    return true;
  };
  const bool is_plain = is_consistent();
  check_spelled_alike_within(axes, tables, !is_plain);
  if (is_plain) {
    return system;
  }

  conventions.assign(tables.size(), {std::vector(axes.size(), Reach::kUnsure), false, false});
  if (!is_consistent()) {
    throw InputError(formatted(
        "the counts of {} can't be squared with {}. If one table counts only some of the people, "
        "name it with --subgroup; else check --nesting, --slots, --round-to and --hidden-below. "
        "Distinct people over a day are no sum of its hours, so leave such a table out",
        tables[*table_at_fault].name, tables.size() > 1 ? "the rest" : "its totals"));
  }
  for (Convention& convention : conventions) {
    convention.omits_small = true;
    convention.omits_small = is_consistent();
  }
  for (std::size_t table = 0; table < tables.size(); ++table) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      Reach& reach = conventions[table].reach[axis];
      for (const Reach trial :
           {Reach::kEverybody, Reach::kPart, Reach::kPartWithAllInTotals, Reach::kUnsure}) {
        reach = trial;
        if (trial == Reach::kUnsure || axes[axis].cuts[table].is_whole() || is_consistent()) {
          break;
        }
        check_only_lacks(axes[axis], tables, table);
      }
    }
  }
  for (std::size_t table = 0; table < tables.size(); ++table) {
    conventions[table].hides_no_zero = true;
    conventions[table].hides_no_zero = is_consistent();
    describe(tables[table], table, conventions[table], axes, notes);
  }
  return system;
}

}  // namespace ashtrace::subtraction
