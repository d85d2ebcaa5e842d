#pragma once

#include "ashtrace/io/detail/files.hpp"

namespace ashtrace::detail {

/// The tables at any depth, in order. Throws InputError if there is none, or if another file there
/// may hold people.
std::vector<InputFile> list_folder(const std::string& folder);

}  // namespace ashtrace::detail
