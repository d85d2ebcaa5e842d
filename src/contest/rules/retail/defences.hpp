#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

std::vector<Method> sample_defences();

/// The lines declared for each customer.
std::vector<std::vector<Line>> defend(const Histories& original, std::string_view name,
                                      std::span<const double> parameters, std::uint64_t seed);

}  // namespace ashtrace::contest::retail
