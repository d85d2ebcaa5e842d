#include "ashtrace/commands/membership.hpp"

#include <memory>

#include "ashtrace/cli/flow_arguments.hpp"

namespace ashtrace::cli {

Command membership_command() {
  const auto options = std::make_shared<MembershipCommandOptions>();
  const Arguments own = {
      {"--epsilon", &options->epsilon, "NUMBER",
       "Attack the table of protect counts or protect flows at this ε"},
      {"--delta", &options->delta, "NUMBER", "And this δ"},
      slot_argument(options->slot),
      gaps_argument(options->gaps),
      {"--targets", &options->game.targets, "N", "How many people to attack, at most"},
      {"--seed", &options->game.seed, "N", "Picks the targets, and the trial's noise"},
  };
  return {"membership", "Test whether published counts or flows would show who is in them",
          "ashtrace membership traces.csv --hide-below 10",
          hiding_arguments(options->hide_below, options->round_to) + own +
              flow_arguments(options->flows) + trace_arguments(options->traces),
          [options] { return run_membership(*options); }};
}

}  // namespace ashtrace::cli
