#pragma once

#include "ashtrace/contest/rule_set.hpp"

namespace ashtrace::contest::retail {

std::vector<Method> sample_attacks();

std::vector<Guesses> run_attacks(std::span<const std::string> names, const File& release,
                                 const File& knowledge, std::uint64_t seed);

}  // namespace ashtrace::contest::retail
