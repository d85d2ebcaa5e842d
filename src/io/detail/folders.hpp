#pragma once

#include <optional>
#include "ashtrace/io/detail/files.hpp"

namespace ashtrace::detail {

/// The tables at any depth, in order. Throws InputError if there is none, or if another file there
/// may hold people.
std::vector<InputFile> list_folder(const std::string& folder);

/// "ledger" or "key", if the file is one. Neither can be made again.
std::optional<std::string> kept_for_good(const std::string& file);

}  // namespace ashtrace::detail
