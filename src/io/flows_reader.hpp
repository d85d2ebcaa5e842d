#pragma once

#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/model/published_flows.hpp"

namespace ashtrace {

struct FlowsReading {
  PublishedFlows flows;
  /// How the table was understood, in whole sentences.
  std::vector<std::string> notes;
  /// As the header spells them.
  std::vector<std::string> columns_not_read;
};

/// Whether the header has an origin, a destination and a count, under any of their usual names.
/// Throws InputError if the file can't be opened.
bool holds_flows(const CountsSource& source);

/// Reads `time,origin,destination,count`, with or without the time. Cells mean what they do in a
/// table of counts, and `source.place` is not used. Throws InputError.
FlowsReading read_flows(const CountsSource& source);

}  // namespace ashtrace
