#include "ashtrace/commands/private_release.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/manifest.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/report/manifest_json.hpp"

namespace ashtrace {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> manifest_path(const ReleaseOptions& options) {
  std::error_code ignored;
  // A device or a pipe has no place beside it.
  return options.manifest || fs::is_other(options.output, ignored)
             ? options.manifest
             : default_manifest_path(options.output);
}

std::string describe_guarantee(const Budget& budget, const FinishedTable& table) {
  if (table.user_column) {
    return formatted(
        "They keep {} for each person over the whole release.\nA person is one value of the column "
        "'{}'.\n",
        describe(budget), *table.user_column);
  }
  return formatted(
      "They keep {} for each trip, as the trips have no ID. That is weaker than for each person: "
      "someone with 10 trips has a guarantee 10 times as loose, or worse. If a column says whose "
      "each trip is, name it with --user.\n",
      describe(budget));
}

std::string describe_accuracy(const ReleaseOptions& options, const FinishedTable& table) {
  double total = 0;
  double margins = 0;
  for (const EstimatedCell& cell : table.cells) {
    total += cell.count;
    margins += cell.margin;
  }
  std::string text = formatted("The mean count is {:.1f}, and the mean 95% margin {:.1f}.\n",
                               total / table.cells.size(), margins / table.cells.size());
  if (const Measurement& people = table.measured.measurements.front();
      people.value(0) < 3 * people.noise()) {
    text +=
        "So few people show through the noise that there may be none: rows outside the period and "
        "the places are dropped without a word. Check the input with ashtrace inspect.\n";
    if (options.domain.area && geojson_path(*options.domain.area).empty()) {
      text += "Check too that --area is WEST,SOUTH,EAST,NORTH: longitude first.\n";
    }
  }
  if (margins > total) {
    text += "Most of this table is noise; larger places or longer slots would say more.\n";
  }
  if (options.budget.epsilon > 10) {
    text += "An ε over 10 gives people next to no protection.\n";
  }
  return text;
}

}  // namespace

PrivateRelease::PrivateRelease(const ReleaseOptions& options)
    : options_(options), ledger_(options.ledger), manifest_(manifest_path(options)) {
  check_outputs();
}

void PrivateRelease::check_outputs() const {
  std::vector<std::string> inputs = options_.traces.inputs();
  inputs.push_back(geojson_path(options_.domain.area.value_or("")));
  inputs.push_back(ledger_.path());
  const auto resolved = [](const std::string& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
    return error ? fs::path(path) : real;
  };
  std::set<fs::path> taken{resolved(ledger_.path())};
  for (const auto& path : {std::optional(options_.output), manifest_, options_.measurements}) {
    if (path) {
      check_output(*path, inputs);
      if (!taken.insert(resolved(*path)).second) {
        throw UsageError(formatted(
            "{} is named twice; the release, manifest, measurements and ledger each need a file",
            *path));
      }
    }
  }
}

void PrivateRelease::check(const Charge& charge) const { ledger_.check(options_.source, charge); }

Outcome PrivateRelease::publish(const Charge& charge, const FinishedTable& table) const {
  const Account account = ledger_.charge(options_.source, charge, options_.output);
  // The old manifest stays with the old table until the new table is whole.
  table.write(options_.output);
  Json json = table.manifest;
  const auto sha256 = file_sha256(options_.output);
  json["sha256"] = sha256 ? Json(*sha256) : Json();
  if (manifest_) {
    write_text_file(*manifest_, to_text(json) + '\n');
  }
  if (options_.measurements) {
    table.write_measurements(*options_.measurements);
  }

  json.erase("levels");
  json["user_column"] = table.user_column ? Json(*table.user_column) : Json();
  json["output"] = options_.output;
  json["manifest"] = manifest_ ? Json(*manifest_) : Json();
  json["ledger"] = account_json(options_.source, account);
  json["ledger"]["path"] = ledger_.path();
  return {formatted("Wrote {} to {}{}.\n", table.shape, options_.output,
                    manifest_ ? ", and their manifest to " + *manifest_ : "") +
              describe_guarantee(options_.budget, table) + describe_accuracy(options_, table) +
              account_text(options_.source, account) +
              formatted("The ledger is {}.\n", ledger_.path()),
          to_text(json)};
}

}  // namespace ashtrace
