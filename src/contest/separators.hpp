#pragma once

#include "ashtrace/contest/file.hpp"

namespace ashtrace::contest {

/// For every file that comes from a person. If its first line has more semicolons or tabs than
/// commas, as spreadsheets save them, it gets commas between its cells; with semicolons, decimal
/// commas become points. Lines keep their numbers. Throws Refusal at a number that reads two ways.
File with_commas_between(File file);

}  // namespace ashtrace::contest
