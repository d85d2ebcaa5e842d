#include "ashtrace/commands/wifi_anonymize.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "ashtrace/io/key_file.hpp"
#include "ashtrace/io/sighting_stream.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "ashtrace/report/json.hpp"
#include "ashtrace/wifi/ids.hpp"

namespace ashtrace {
namespace {

KeyChain chain_of(const KeyFile& key) {
  return {key.secret, IdScheme{.period = key.period}.period_of(key.start)};
}

Outcome describe(const AnonymizeCounts& counts, std::uint64_t left_out, const IdScheme& scheme) {
  std::string text = formatted(
      "Gave {} IDs of {} bits, under {}.\n{} had a randomised address, which a device may change "
      "between sensors.\n",
      counted(counts.rows, "sighting", "sightings"), scheme.bits,
      scheme.period > 0 ? "keys that change every " + key_period_name(scheme.period)
                        : "one key, so a commuter keeps an ID from day to day",
      percent(static_cast<double>(counts.randomised) / std::max<std::uint64_t>(counts.rows, 1)));
  text +=
      "Many journeys can still be followed from sensor to sensor, above all at quiet times, so "
      "keep the sightings confidential; `wifi plan` says how many.\n";
  if (left_out > 0) {
    text += formatted("Left out {} with no usable time, sensor or address.\n",
                      counted(left_out, "row", "rows"));
  }
  if (counts.off_clock > 0) {
    text += formatted(
        "{} far from the system clock, and may not match another sensor's IDs; check the clock and "
        "--zone, and give old captures as files.\n",
        counted(counts.off_clock, "row has a time", "rows have times"));
  }
  return {text, to_text({{"sightings", counts.rows},
                         {"randomised", counts.randomised},
                         {"left_out", left_out},
                         {"off_clock", counts.off_clock},
                         {"bits", scheme.bits},
                         {"rotate", key_period_name(scheme.period)},
                         {"flip", scheme.flips}})};
}

Outcome anonymize_files(const WifiAnonymizeOptions& options, const IdScheme& scheme,
                        const std::optional<KeyFile>& key, RandomSource& random) {
  if (!options.output) {
    throw UsageError("give -o for the IDs of files");
  }
  auto [sightings, left_out] = read_sightings(options.source, Identifier::kAddress, options.sensor);
  const std::uint32_t earliest = std::ranges::min(sightings.items, {}, &Sighting::time).time;
  const AnonymizeCounts counts = anonymize(
      sightings, scheme,
      key ? chain_of(*key) : KeyChain(draw_secret(random), scheme.period_of(earliest)), random);
  write_sightings(*options.output, sightings, Identifier::kShortId);
  Outcome outcome = describe(counts, left_out, scheme);
  outcome.summary +=
      key ? formatted("{} can still find an address's IDs; delete it after the last capture.\n",
                      *options.key)
          : "The key is forgotten, so these IDs match those of no other run.\n";
  return outcome;
}

/// Whether standard output is a file with rows in it, as when a sensor starts again with `>>`.
bool is_appending() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

Outcome anonymize_stream(const WifiAnonymizeOptions& options, const IdScheme& scheme,
                         std::optional<KeyFile>& key, RandomSource& random) {
  const TableSource& source = options.source;
  if (!key) {
    throw UsageError("a stream needs --key, so that all sensors agree; make one with `wifi key`");
  }
  if (!source.columns.empty() || source.time_format || source.encoding) {
    throw UsageError("--columns, --time-format and --encoding are for files, not for a stream");
  }
  if (options.output && !options.output->ends_with(".csv")) {
    throw UsageError("a stream is written as CSV; end -o with .csv, or leave it out");
  }
  LiveAnonymizer live(scheme, chain_of(*key), random);
  key->secret = {};
  SightingStream stream(options.sensor,
                        source.zone ? std::optional(Clock::of_zone(*source.zone)) : std::nullopt,
                        options.output || !is_appending(),
                        [&](const Sighting& sighting) { return live.id_of(sighting); });
  std::optional<OutputFile> file;
  if (options.output) {
    file.emplace(*options.output, Access::kOwnerOnly);
  }
  const auto tick = [&](Seconds now) {
    if (live.set_clock(now)) {
      write_key_file(*options.key, {KeyUse::kWifi, live.chain().secret(), scheme.period,
                                    live.chain().period() * scheme.period});
    }
  };
  stream.run(tick, [&](std::string_view lines) {
    if (file) {
      file->write(lines);
    } else if (!(std::cout << lines << std::flush)) {
      throw std::runtime_error("can't write to standard output");
    }
  });
  if (file) {
    file->commit();
  }
  Outcome outcome = describe(live.counts(), stream.left_out(), scheme);
  outcome.is_aside = !file;
  return outcome;
}

}  // namespace

Outcome run_wifi_key(const WifiKeyOptions& options) {
  const Seconds period = parse_key_period(options.rotate);
  Seconds from = std::time(nullptr);
  if (options.from) {
    const auto written = detail::parse_written_time(*options.from, detail::DateOrder::kUnknown);
    from = written ? written->local - written->offset.value_or(0) : -1;
    if (from < 0 || from > UINT32_MAX || !written->has_date || written->depends_on_order) {
      throw UsageError(formatted("--from must look like 2024-05-13, not '{}'", *options.from));
    }
  }
  check_output(options.output, {});
  if (std::filesystem::exists(options.output)) {
    throw UsageError(
        formatted("{} exists, and a key is never replaced; delete it first", options.output));
  }
  RandomSource random = RandomSource::secure();
  const Seconds start = period > 0 ? floor_to(from, period) : 0;
  write_key_file(options.output, {KeyUse::kWifi, draw_secret(random), period, start});
  return {formatted("Wrote a key to {}. Copy it to each sensor, and keep no other copy: one that "
                    "stays behind can give every later ID.\n",
                    options.output),
          to_text({{"output", options.output},
                   {"rotate", key_period_name(period)},
                   {"from", format_local_time(start) + 'Z'}})};
}

Outcome run_wifi_anonymize(const WifiAnonymizeOptions& options) {
  IdScheme scheme{options.bits,
                  options.rotate ? parse_key_period(*options.rotate) : kDefaultKeyPeriod,
                  options.flip};
  scheme.check();
  const std::vector<std::string>& paths = options.source.paths;
  if (options.output) {
    std::vector<std::string> inputs = paths;
    inputs.push_back(options.key.value_or(""));
    check_output(*options.output, inputs);
  }
  std::optional<KeyFile> key;
  if (options.key) {
    key = read_key_file(*options.key, KeyUse::kWifi);
    if (options.rotate && key->period != scheme.period) {
      throw UsageError(formatted("--rotate is {} in {}; leave it out, or make a new key",
                                 key_period_name(key->period), *options.key));
    }
    scheme.period = key->period;
  }
  RandomSource random = RandomSource::secure();
  return paths.empty() || paths == std::vector<std::string>{"-"}
             ? anonymize_stream(options, scheme, key, random)
             : anonymize_files(options, scheme, key, random);
}

}  // namespace ashtrace
