#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ashtrace {

/// What a column's distinct texts are, as "e-mail addresses", if they name people or their devices
/// outright. One is enough where its form can't be chance. Plain numbers take many that pass a
/// check digit, or a `column` with a name such as `msisdn`.
std::optional<std::string> find_plain_ids(std::span<const std::string> texts,
                                          std::string_view column);

/// The same for people's IDs, which may also be full names or phone numbers with no country's code.
std::optional<std::string> find_plain_ids_of_people(std::span<const std::string> ids,
                                                    std::string_view column);

}  // namespace ashtrace
