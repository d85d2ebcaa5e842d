#include "ashtrace/commands/check.hpp"

#include <ctime>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "ashtrace/audit/verdict_report.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/commands/check_evidence.hpp"
#include "ashtrace/commands/release_reading.hpp"
#include "ashtrace/io/labelled_reader.hpp"
#include "ashtrace/io/manifest.hpp"
#include "ashtrace/io/memory_files.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/trip_reader.hpp"
#include "ashtrace/model/counts.hpp"
#include "ashtrace/report/page.hpp"
#include "ashtrace/risk/plain_ids.hpp"

namespace ashtrace {
namespace release_check {
namespace {

TraceSource as_shipped(const CheckOptions& options) {
  TraceSource source = options.truth;
  source.paths = {options.release};
  source.grid.reset();
  source.places.reset();
  source.at_own_resolution = true;
  if (!options.truth.paths.empty()) {
    // These would fit any file, and misread the release.
    source.user_from.reset();
    source.columns.clear();
  }
  return source;
}

void check_files(const CheckOptions& options) {
  std::error_code ignored;
  if (!is_in_memory(options.release) && std::filesystem::exists(options.release, ignored) &&
      !std::filesystem::is_regular_file(options.release, ignored)) {
    throw UsageError(formatted(
        "{} is a folder or a pipe; the annex vouches for one file, so check each that ships",
        options.release));
  }
  std::vector<std::string> inputs = options.truth.inputs();
  std::ranges::copy(options.related.inputs(), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {options.release, options.policy, options.ledger.value_or(""),
                               options.manifest.value_or(default_manifest_path(options.release))});
  check_output(options.output, inputs);
  for (const std::string& path : options.truth.paths) {
    if (!is_in_memory(path) && !std::filesystem::exists(path, ignored)) {
      throw InputError(formatted("can't read {}: there is no such file", path));
    }
  }
}

CountsSource as_table(const CheckOptions& options, const TraceSource& source) {
  return {
      .path = options.release, .count = options.related.reading.count, .encoding = source.encoding};
}

std::pair<ReleaseKind, TableOutline> identify(const CheckOptions& options) {
  return read_by_either_names(as_shipped(options), [&](const TraceSource& source) {
    const TableOutline outline =
        outline_table(as_table(options, source), source.user, source.columns);
    const ReleaseKind kind = options.kind ? parse_release_kind(*options.kind)
                             : outline.has_flows && !outline.has_people ? ReleaseKind::kFlows
                             : holds_trips(source)                      ? ReleaseKind::kTrips
                             : outline.has_people || source.user_from   ? ReleaseKind::kTraces
                                                                        : ReleaseKind::kCounts;
    // Else any column of numbers, such as people's IDs, would pass for large counts.
    if (is_table(kind) && !options.kind && !outline.has_sure_count) {
      throw InputError(formatted(
          "{} has no column that is surely of people's IDs or of counts. Name the IDs with --user "
          "or the counts with --count; or give --kind, as in --kind counts for a wide table",
          options.release));
    }
    return std::pair(kind, outline);
  });
}

Evidence examine(const Case& job) {
  const std::string& path = job.options.release;
  std::optional<std::string> sha256;
  Evidence evidence;
  if (is_table(job.kind)) {
    sha256 = file_sha256(path);
    evidence = examine_table(job, sha256);
  } else {
    // A hash takes one thread, so it starts first and the reading goes on beside it.
    parallel_tasks(2, [&](std::size_t task) {
      if (task == 0) {
        sha256 = file_sha256(path);
      } else {
        const bool are_trips =
            job.kind == ReleaseKind::kTrips ||
            (job.options.kind && read_by_either_names(job.release_source(), holds_trips));
        evidence = are_trips ? examine_trips(job) : examine_traces(job);
      }
    });
  }
  evidence.sha256 = sha256;
  return evidence;
}

/// A policy may accept such a column for what it seems to be, unaware of what it holds.
void look_into_other_columns(const Case& job, Evidence& evidence) {
  const std::vector<std::string>& names = evidence.columns_not_assessed;
  if (!names.empty()) {
    read_by_either_names(job.release_source(), [&](const TraceSource& source) {
      for_each_column(as_table(job.options, source), source.columns, names,
                      [&](const std::string& name, const std::vector<std::string>& texts) {
                        evidence.add_plain_ids(name, find_plain_ids(texts, name));
                      });
    });
  }
}

}  // namespace

TraceSource Case::release_source() const { return as_shipped(options); }

void Case::measure(Limit limit, Evidence& evidence, const std::function<Figure()>& attack) const {
  if (limits.contains(limit)) {
    try {
      evidence.figures[limit] = attack();
    } catch (const InputError& error) {
      evidence.figures[limit] =
          Figure::not_made("The test could not be run on the data given.", error.what());
    }
  }
}

Figure needs_truth() {
  return Figure::not_made("This test needs the data that the file was made from.",
                          "Give it with --truth.");
}

}  // namespace release_check

Outcome run_check(const CheckOptions& options) {
  using namespace release_check;
  parse_gaps(options.gaps);
  const Seconds now = std::time(nullptr);
  const Policy policy = read_policy(options.policy, now);
  check_files(options);
  const auto [kind, outline] = identify(options);
  Case job{options, policy, kind, policy.limits_for(kind)};
  const bool has_others = !options.related.paths.empty() || !options.related.subgroups.empty();
  if (has_others || (is_table(job.kind) && job.limits.contains(Limit::kSmallestGroup))) {
    job.limits.try_emplace(Limit::kSubtraction, 0);
  }

  Evidence evidence = examine(job);
  if (!is_table(job.kind)) {
    // The readers pass over these, but a data frame's index tells every row apart.
    evidence.columns_not_assessed.insert(evidence.columns_not_assessed.end(),
                                         outline.unnamed_columns, kUnnamedColumn);
  }
  look_into_other_columns(job, evidence);
  const Verdict verdict = judge(evidence, job.limits, policy);
  const Report report{verdict, evidence, policy, file_sha256(options.policy).value_or(""), now};
  write_text_file(options.output, render_page("annex", annex_json(report)));

  Json json = verdict_json(report);
  json["annex"] = options.output;
  return {.summary = formatted("{}The annex is in {}.\n", verdict_text(report), options.output),
          .json = to_text(json),
          .is_breach = !verdict.passes()};
}

}  // namespace ashtrace
