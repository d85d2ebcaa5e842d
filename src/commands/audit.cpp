#include "ashtrace/commands/audit.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "ashtrace/audit/findings.hpp"
#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/commands/audit_provenance.hpp"
#include "ashtrace/commands/audit_reading.hpp"
#include "ashtrace/io/memory_files.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/page.hpp"

namespace ashtrace {
namespace {

/// The two files of a report, checked before the work starts. A folder that was made for them goes
/// again if they are never written.
class ReportFolder {
 public:
  ReportFolder(const std::filesystem::path& folder, const std::vector<std::string>& inputs)
      : page_(folder / "report.html"), json_(folder / "report.json") {
    std::error_code error;
    if (!is_in_memory(folder) && std::filesystem::create_directories(folder, error)) {
      made_.path = folder;
    }
    if (error) {
      throw UsageError(formatted("-o must be a folder that can be made; {}: {}", folder.string(),
                                 error.message()));
    }
    check_output(page_, inputs);
    check_output(json_, inputs);
  }

  const std::string& page_path() const { return page_; }

  void write(std::string_view page, std::string_view json) const {
    OutputFile page_file(page_, Access::kOwnerOnly);
    OutputFile json_file(json_, Access::kOwnerOnly);
    page_file.write(page);
    json_file.write(json);
    page_file.commit();
    json_file.commit();
  }

 private:
  struct RemovedIfEmpty {
    std::filesystem::path path;
    ~RemovedIfEmpty() {
      std::error_code not_empty;
      std::filesystem::remove(path, not_empty);
    }
  };

  RemovedIfEmpty made_;
  std::string page_;
  std::string json_;
};

AuditSettings parse_settings(const AuditOptions& options) {
  AuditSettings settings{.slot = SlotLength::parse(options.slot),
                         .gaps = parse_gaps(options.gaps),
                         .points = options.points,
                         .population = options.population,
                         .k = options.k,
                         .seed = options.seed};
  if (settings.slot.is_none()) {
    throw UsageError("audit needs times; for sets without them, use `unicity --slot none`");
  }
  if (options.counts.hidden_below && options.counts.path.empty()) {
    throw UsageError("--hidden-below describes the table of --counts, which was not given");
  }
  check_range("--k", options.k, 2, 1e6);
  UnicityOptions{.points = options.points}.check();
  return settings;
}

std::string summarise(const Audit& audit, const Subject& subject, const ReadSummary& summary) {
  std::string text = input_text(summary, subject.traces());
  for (const Finding& finding : list_findings(audit, subject)) {
    text += finding.headline + (finding.figure.empty() ? ' ' + finding.text : "") + '\n';
  }
  return text;
}

}  // namespace

Outcome run_audit(const AuditOptions& options) {
  const AuditSettings settings = parse_settings(options);
  std::vector<std::string> inputs = options.traces.inputs();
  inputs.push_back(options.counts.path);
  const ReportFolder folder(options.output, inputs);

  const std::optional<HolderTable> table =
      options.counts.path.empty()
          ? std::nullopt
          : std::optional(read_holder_table(options.counts, options.traces));
  const auto [subject, summary] = read_subject(options.traces, settings);
  Audit audit = audit_subject(subject, table, options.defences);
  if (summary.trips) {
    audit.trips = read_and_audit_trips(options.traces, subject.settings());
  }

  std::vector<std::string> others{options.traces.places.value_or(""),
                                  geojson_path(options.traces.grid.value_or("")),
                                  options.counts.path};
  std::erase(others, "");
  const Json report = audit_json(
      audit, subject, trace_provenance(options.traces, summary, subject.own().people, others));
  const std::string json = to_text(report);
  folder.write(render_page("audit", report), json + '\n');
  return {.summary = formatted("{}The report, which is confidential, is in {}.\n",
                               summarise(audit, subject, summary), folder.page_path()),
          .json = json};
}

}  // namespace ashtrace
