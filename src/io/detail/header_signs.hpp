#pragma once

#include <algorithm>

#include "ashtrace/io/detail/roles.hpp"

namespace ashtrace::detail {

/// Unlike Role::find, it takes no name by its ending, and never throws.
inline bool has_column(const Header& header, const Role& role) {
  return std::ranges::any_of(header.names,
                             [&](const std::string& name) { return role.fits(plain_name(name)); });
}

/// Without `id`, which a table of anything may have.
inline Role sure_user_role(const std::optional<std::string>& given) {
  Role role = user_role(given);
  std::erase(role.names, "id");
  return role;
}

}  // namespace ashtrace::detail
