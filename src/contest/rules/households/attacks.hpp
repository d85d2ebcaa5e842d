#pragma once

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

std::vector<Method> sample_attacks();

Guesses attack(std::string_view name, const File& release, const File& knowledge,
               std::uint64_t seed);

/// The links of `best`. It restores the release's columns where it can, and leaves fitted `clues`:
/// one for each amount, then one for each quasi-identifier. The tables must outlive them.
Linkage link_rows(Table& release, const Table& known, Clues& clues);

}  // namespace ashtrace::contest::households
