#include "ashtrace/commands/ledger.hpp"

#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command ledger_command() {
  const auto options = std::make_shared<LedgerOptions>();
  return {
      "ledger",
      "Show the privacy budget spent, and set caps on it",
      "ashtrace ledger --source towers --cap 1 --per month",
      {
          ledger_argument(options->ledger),
          {"--source", &options->source, "NAME", "The source of data to show or cap"},
          {"--cap", &options->cap, "NUMBER",
           "Refuse releases that would take the sum of ε past this"},
          {"--cap-delta", &options->cap_delta, "NUMBER", "And the sum of δ past this"},
          {"--per", &options->per, "PERIOD",
           "Cap each year, quarter, month, week or day of data (default: lifetime)"},
          {"--unit", &options->unit, "person|trip",
           "Whom the cap is for (default: person); trip is for trips with no ID, and is weaker"},
          {"--remove-cap", &options->remove_cap, "", "Remove the cap for that period"},
      },
      [options] { return run_ledger(*options); }};
}

}  // namespace ashtrace::cli
