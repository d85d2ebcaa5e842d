#include "ashtrace/cli/cluster_commands.hpp"
#include "ashtrace/cli/command.hpp"

namespace ashtrace::cli {

// Each is defined in the file of its name.
Command audit_command();
Command inspect_command();
Command unicity_command(Cluster* cluster = nullptr);
Command risk_command();
Command aggregate_command(Cluster* cluster = nullptr);
Command recover_command();
Command score_command();
Command link_command();
Command protect_traces_command();
Command protect_counts_command(Cluster* cluster = nullptr);
Command membership_command();
Command ledger_command();
Command wifi_key_command();
Command wifi_anonymize_command();
Command wifi_flows_command();
Command wifi_plan_command();
Command simulate_station_command();
Command simulate_city_command();
Command protect_trips_command();
Command protect_flows_command();
Command check_command();
Command subtract_command();
Command contest_rules_command();
Command contest_prepare_command();
Command contest_defend_command();
Command contest_check_command();
Command contest_utility_command();
Command contest_publish_command();
Command contest_attack_command();
Command contest_score_command();
Command contest_judge_command();
Command contest_rank_command();
Command simulate_households_command();
Command simulate_retail_command();
Command contest_init_command();
Command contest_serve_command();
Command contest_export_command();

std::vector<Command> all_commands() {
  return {
      audit_command(),
      check_command(),
      inspect_command(),
      unicity_command(),
      risk_command(),
      aggregate_command(),
      recover_command(),
      score_command(),
      link_command(),
      subtract_command(),
      protect_counts_command(),
      protect_flows_command(),
      protect_traces_command(),
      protect_trips_command(),
      membership_command(),
      ledger_command(),
      wifi_key_command(),
      wifi_anonymize_command(),
      wifi_flows_command(),
      wifi_plan_command(),
      contest_init_command(),
      contest_serve_command(),
      contest_export_command(),
      contest_rules_command(),
      contest_prepare_command(),
      contest_defend_command(),
      contest_check_command(),
      contest_utility_command(),
      contest_publish_command(),
      contest_attack_command(),
      contest_score_command(),
      contest_judge_command(),
      contest_rank_command(),
      simulate_city_command(),
      simulate_station_command(),
      simulate_households_command(),
      simulate_retail_command(),
  };
}

std::vector<Command> cluster_commands(Cluster& cluster) {
  return {unicity_command(&cluster), aggregate_command(&cluster), protect_counts_command(&cluster)};
}

std::vector<Family> all_families() {
  return {{"protect", "Make a protected release"},
          {"wifi", "Measure station flows from short IDs that many devices share"},
          {"contest", "Run or play an anonymization contest"},
          {"simulate", "Make synthetic data with a known truth"}};
}

}  // namespace ashtrace::cli
