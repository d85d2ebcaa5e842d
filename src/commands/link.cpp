#include "ashtrace/commands/link.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/commands/release_reading.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/link_json.hpp"
#include "ashtrace/risk/linkability.hpp"

namespace ashtrace {
namespace {

void write_links(const std::string& path, const Linking& linking, const Records& released,
                 const Records& reference) {
  Texts users;
  Numbers confidences;
  for (const auto [person, confidence] : linking.links) {
    users.push_back(person == kNobody ? "" : reference.people[person]);
    confidences.push_back(std::round(confidence * 1e4) / 1e4);
  }
  write_table(path,
              {{"pseudonym", released.people},
               {"user", std::move(users)},
               {"confidence", std::move(confidences)}},
              Access::kOwnerOnly);
}

std::string findings_text(const LinkFindings& findings) {
  std::string text;
  if (findings.periods > 1) {
    text += formatted("A person may have a pseudonym in each of {} periods.\n",
                      with_commas(findings.periods));
  }
  if (findings.same_time) {
    text += "The two cover some of the same time, and were also compared moment by moment.\n";
  }
  if (findings.noise_m > 0) {
    text +=
        formatted("Released points seem to have been moved by about {:.0f} m.\n", findings.noise_m);
  }
  if (findings.replaced > 0) {
    text += formatted("About {} of the released points seem to have been replaced at random.\n",
                      percent(findings.replaced));
  }
  text += formatted(
      "Confidences assume that {} of the pseudonyms have a person in the reference; --overlap sets "
      "that.\n",
      percent(findings.share_in_reference));
  if (findings.set_rows + findings.hidden_rows > 0) {
    text += formatted("Released rows with a set of places: {}; hidden: {}.\n",
                      with_commas(findings.set_rows), with_commas(findings.hidden_rows));
  }
  return text;
}

Json side_json(const TraceReading& side) {
  return {{"people", side.records.people.size()},
          {"rows_read", side.summary.rows_read},
          {"rows_used", side.summary.rows_used},
          {"left_out", side.summary.left_out},
          {"notes", side.summary.notes}};
}

std::string side_text(std::string_view name, const TraceReading& side, std::string_view one,
                      std::string_view many) {
  return formatted("{}: {} of {}.\n{}", name, counted(side.summary.rows_used, "row", "rows"),
                   counted(side.records.people.size(), one, many), caveats_text(side.summary));
}

/// The linking of which the most is expected, and the index of its way.
std::pair<Linking, std::size_t> link_best(std::span<const LinkReadings::Way> ways,
                                          const LinkOptions& settings) {
  std::pair<Linking, std::size_t> best;
  for (std::size_t way = 0; way < ways.size(); ++way) {
    Linking linking = link(ways[way].released->records, ways[way].reference->records, settings);
    if (way == 0 || linking.expected_right() > best.first.expected_right()) {
      best = {std::move(linking), way};
    }
  }
  return best;
}

}  // namespace

Outcome run_link(const LinkCommandOptions& options) {
  const LinkOptions settings{parse_pseudonyms(options.pseudonyms), options.overlap, options.seed};
  settings.check();
  std::vector<std::string> inputs = options.reference.inputs();
  inputs.insert(inputs.end(), options.released.begin(), options.released.end());
  check_output(options.output, inputs);

  // A default grid would blunt the attack, which chooses its own scales.
  TraceSource source = options.reference;
  source.at_own_resolution = !source.grid;
  TraceSource release_source = source;
  release_source.paths = options.released;
  const TraceReading known = read_traces(source);
  const LinkReadings readings(release_source, source, known);
  const std::vector<LinkReadings::Way> ways = readings.ways();
  const auto [linking, way] = link_best(ways, settings);
  const TraceReading& released = *ways[way].released;
  const TraceReading& reference = *ways[way].reference;
  const std::string choice =
      ways.size() == 1 ? ""
                       : formatted("Both names and coordinates were tried; these links go by {}.\n",
                                   way == 0 ? "coordinates" : "names");
  write_links(options.output, linking, released.records, reference.records);

  const std::size_t pseudonyms = linking.links.size();
  const std::size_t linked =
      std::ranges::count_if(linking.links, [](const Link& one) { return one.person != kNobody; });
  const std::size_t confident = std::ranges::count_if(
      linking.links, [](const Link& one) { return one.confidence >= kConfidentLink; });
  const double expected = linking.expected_right();
  return {side_text("Release", released, "pseudonym", "pseudonyms") +
              side_text("Reference", reference, "person", "people") + choice +
              findings_text(linking.findings) +
              formatted("By the attack's own estimate, {} of the pseudonyms ({}) are linked "
                        "rightly; {} with a confidence of {} or more.\n"
                        "A better attack, or a longer reference, may link more.\nWrote {}.\n",
                        with_commas(std::llround(expected)), percent(expected / pseudonyms),
                        counted(confident, "link is made", "links are made"),
                        percent(kConfidentLink), options.output),
          to_text({{"pseudonyms", pseudonyms},
                   {"linked", linked},
                   {"confident", confident},
                   {"expected_right", expected},
                   {"findings", to_json(linking.findings)},
                   {"released", side_json(released)},
                   {"reference", side_json(reference)},
                   {"output", options.output}})};
}

}  // namespace ashtrace
