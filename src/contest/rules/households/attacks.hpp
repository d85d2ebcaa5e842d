#pragma once

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

std::vector<Method> sample_attacks();

Guesses attack(std::string_view name, const File& release, const File& knowledge,
               std::uint64_t seed);

/// One for each amount, then one for each quasi-identifier. The tables must outlive them.
Clues gather_clues(const Table& release, const Table& known);

}  // namespace ashtrace::contest::households
