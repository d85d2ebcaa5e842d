#include "ashtrace/commands/simulate_households.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {

Outcome run_simulate_households(const SimulateHouseholdsOptions& options) {
  check_output(options.output, {});
  const std::vector<Household> households = simulate_households(options.survey);

  std::vector<Column> columns;
  const auto add_columns = [&](const auto& names, auto member) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      Integers values;
      values.reserve(households.size());
      for (const Household& household : households) {
        values.push_back((household.*member)[column]);
      }
      columns.push_back({std::string(names[column]), std::move(values)});
    }
  };
  add_columns(kHouseholdTraits, &Household::traits);
  add_columns(kHouseholdAmounts, &Household::amounts);
  write_table(options.output, columns, Access::kOwnerOnly);

  return {
      .summary = formatted("Wrote {} to {}.\n",
                           counted(households.size(), "household", "households"), options.output),
      .json = to_text({{"households", households.size()},
                       {"quasi_identifiers", kHouseholdTraits},
                       {"amounts", kHouseholdAmounts}})};
}

}  // namespace ashtrace
