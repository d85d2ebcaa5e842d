#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/labelled_table.hpp"

// What the names of a published table's columns, and its labels, say of it.
namespace ashtrace::detail {

/// `list` has a space between its words.
bool is_listed(std::string_view word, std::string_view list);

/// The runs of letters and of digits, in lower case. A capital after a small letter starts one.
std::vector<std::string> words_of(std::string_view name);

/// "Total", "All", "All places" and the like.
bool names_everybody(std::string_view label);

/// What a column of this plain name would hold, other than times. It is a guess unless
/// names_labels.
LabelColumn::Kind kind_of_column(std::string_view plain);

/// Whether a column of this name surely holds labels, even if they are numbers, as `origin_tract`
/// and `age` do. `origin_women` may hold counts.
bool names_labels(std::string_view name);

/// As `origin_lat` and `dest_x` are.
bool names_a_coordinate(std::string_view plain);

/// As `driver`, `surname` and `card_token` are.
bool names_people(std::string_view name);

/// Whether a column that moves_role finds can only be a count of people or trips, as `value`,
/// `percent` and `step_count` need not be.
bool names_a_count(std::string_view name);

/// "persons", "(trips)" and the like.
bool names_a_unit(std::string_view text);

}  // namespace ashtrace::detail
