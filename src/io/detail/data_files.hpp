#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/detail/files.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace::detail {

/// Files of data, and the files of places that were found among them.
struct DataFiles {
  std::vector<InputFile> data;
  std::vector<std::string> place_lists;

  /// The file that is to stand in for --places, if `are_needed` and there is one. Says in `notes`
  /// what became of each. Throws InputError if there are several to choose from.
  std::optional<std::string> pick_places(bool are_needed, std::vector<std::string>& notes) const;
};

/// As list_files. A file of places has names and coordinates, and nothing that the data would.
DataFiles list_data_files(const TraceSource& source);
DataFiles list_data_files(const CountsSource& source);

}  // namespace ashtrace::detail
