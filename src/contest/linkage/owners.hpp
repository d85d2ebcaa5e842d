#pragma once

// Who is behind each entry of a release.
//
// A defender declares it, and might lie: that is the swap cheat. So the judge also works it out
// from the release alone, by the best attack with the whole original as its knowledge. Nothing that
// the defender declares can change these apparent owners, and a guess succeeds by whichever of the
// two lists it matches more often.

#include <span>
#include <string_view>

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest {

Format owners_format();

/// The description's `scoring`, given the rule set's losses beside `records`, and its sentences on
/// estimates.
std::string scoring_help(std::string_view losses, std::string_view estimates);

/// Deals people as `deal` does. Each part is in random order, as a source's own could give a value
/// away, and is cut to the most that can be linked.
std::vector<std::vector<PersonId>> deal_owners(std::size_t people, std::size_t parts, double share,
                                               RandomSource& random);

/// The secret. An apparent owner may be kNobody.
File write_owners(std::span<const PersonId> declared, std::span<const PersonId> apparent,
                  const Codes& people);

/// An identity guess: one column, headed `person_word`, with a person for each entry.
File write_links(std::string_view person_word, std::span<const PersonId> links,
                 const Codes& people);

/// Its rate is the share of entries given their declared owner.
Score score_links(std::string_view person_word, const File& guess, const File& secret,
                  const Codes& people);

}  // namespace ashtrace::contest
