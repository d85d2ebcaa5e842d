#include "ashtrace/commands/audit.hpp"

#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command audit_command() {
  const auto options = std::make_shared<AuditOptions>();
  return {
      .name = "audit",
      .description = "Run every attack on your traces, and write a report",
      .example = "ashtrace audit traces.csv -o audit",
      .arguments =
          Arguments{
              {"-o,--output", &options->output, "DIR",
               "The folder for report.html and report.json"},
              {"--counts", &options->counts.path, "FILE",
               "Attack this table, which you mean to publish, in place of exact counts"},
              hidden_below_argument(options->counts),
              {"--k", &options->k, "N", "For trips: count those in groups of fewer than this"},
              {"--defences", &options->defences, "", "Try each defence, and recommend a release"},
              {"--points", &options->points, "LIST", "How many points the adversary knows"},
              {"--known", &options->traces.known, "COLUMNS", "Other columns that they know"},
              {"--population", &options->population, "N",
               "How many people the data is a random sample of"},
              gaps_argument(options->gaps),
              {"--seed", &options->seed, "N", "The seed of all sampling"},
              slot_argument(options->slot),
          } +
          trace_arguments(options->traces),
      .run = [options] { return run_audit(*options); }};
}

}  // namespace ashtrace::cli
