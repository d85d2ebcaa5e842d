#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/io/detail/cells.hpp"

namespace ashtrace::detail {

/// A column's name in lower case, with no spaces, punctuation or unit in brackets.
std::string plain_name(std::string_view name);

/// What a column is wanted for, and what it may be called.
struct Role {
  /// "user".
  std::string word;
  /// Plain names, best first. "*time" fits any name with that ending, if only one has it.
  std::vector<std::string> names;
  /// The name that the user gave, which must then be there.
  std::optional<std::string> given;
  /// If there are any, a name fits only with one of these before or after it.
  std::vector<std::string> qualifiers;

  /// Throws InputError if the given name is absent, or if the best name is there twice.
  std::optional<std::size_t> find(const Header& header) const;

  /// As find, but throws an InputError that ends with `remedy` if there is no such column.
  std::size_t require(const Header& header, std::string_view remedy) const;

  bool fits(std::string_view plain) const;
};

Role user_role(const std::optional<std::string>& given);

/// Beside coordinates, a column such as `region` or `product` is not taken for the place, as that
/// would silently coarsen the data.
Role place_role(const std::optional<std::string>& given, bool beside_coordinates);

/// A role with the names spelled in any way.
Role named_role(std::string word, const std::vector<std::string>& names);

/// The roles that find_time and find_coordinates look for.
std::vector<Role> time_roles(const std::optional<std::string>& given);
std::vector<Role> coordinate_roles(const std::optional<std::string>& lat,
                                   const std::optional<std::string>& lon);

/// No column, one, or those of the date and the time of day.
std::vector<std::size_t> find_time(const Header& header, const std::optional<std::string>& given);

struct CoordinateColumns {
  std::size_t north;
  std::size_t east;
  bool are_degrees;
};

std::optional<CoordinateColumns> find_coordinates(const Header& header,
                                                  const std::optional<std::string>& lat,
                                                  const std::optional<std::string>& lon);

/// Throws an InputError that lists the header's names, where it is safe to.
[[noreturn]] void refuse_header(const Header& header, std::string_view problem,
                                std::string_view remedy);

}  // namespace ashtrace::detail
