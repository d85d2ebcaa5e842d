#pragma once

#include <string>
#include <vector>

#include "ashtrace/cli/command.hpp"
#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace::cli {

using Arguments = std::vector<Argument>;

/// Joins lists: `trace_arguments(source) + Arguments{{"--seed", ...}}`.
Arguments operator+(Arguments first, const Arguments& second);

/// The required files, as `name` ("TRACES", "--truth"), then reading_arguments.
Arguments trace_arguments(TraceSource& source, const std::string& name = "TRACES",
                          const std::string& help = "Files or folders of CSV, TSV or Parquet");

/// The options that name columns, then --places, --grid, --zone, --time-format and --encoding.
/// --known is left to the commands that use it.
Arguments reading_arguments(TraceSource& source);

/// --slot, for SlotLength::parse.
Argument slot_argument(std::string& slot);

/// --gaps, for parse_gaps.
Argument gaps_argument(std::string& gaps);

/// --hide-below and --round-to, for a CountDefence.
Arguments hiding_arguments(int& hide_below, int& round_to);

Argument ledger_argument(std::optional<std::string>& path);

/// COUNTS, --time, --place, --count, --places, --slot, --hidden-below, --zone, --time-format and
/// --encoding.
Arguments counts_arguments(CountsSource& source);

/// --hidden-below alone, for a command that reads traces too.
Argument hidden_below_argument(CountsSource& source);

}  // namespace ashtrace::cli
