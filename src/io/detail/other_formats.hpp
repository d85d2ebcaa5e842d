#pragma once

#include <string>
#include <string_view>

namespace ashtrace::detail {

/// Throws an InputError that says what to do, if the first bytes are not those of a table in text.
void refuse_other_formats(const std::string& path, std::string_view head);

}  // namespace ashtrace::detail
