#pragma once

#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

std::vector<Method> sample_defences();

Submission defend(const Survey& survey, std::string_view name, std::span<const double> parameters,
                  std::uint64_t seed);

}  // namespace ashtrace::contest::households
