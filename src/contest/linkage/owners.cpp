#include "ashtrace/contest/linkage/owners.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/deal.hpp"
#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/linkage/lookalikes.hpp"

namespace ashtrace::contest {

Format owners_format() {
  return {"secret.csv",
          "`declared,apparent`, in the release's order: who the defender says each one is, and who "
          "the judge takes it for."};
}

std::string scoring_help(std::string_view losses, std::string_view estimates) {
  return formatted(
      "Utility is 1 less the mean of two losses: `records`, how far each record lies from its "
      "owner's true one, and the worst of {}.\n\nAn identity guess has two rates: against the "
      "owners that the defender declared, and against the apparent owners, whom the judge draws by "
      "running `best` with the whole original. The higher one counts, so misreporting who is who "
      "costs utility and buys no safety.\n\n{}",
      losses, estimates);
}

std::vector<std::vector<PersonId>> deal_owners(std::size_t people, std::size_t parts, double share,
                                               RandomSource& random) {
  const std::vector<std::uint32_t> part_of = deal(people, parts, share, random);
  std::vector<std::vector<PersonId>> members(parts);
  for (const PersonId person : shuffled_people(people, random)) {
    if (members[part_of[person]].size() < kMostLinked) {
      members[part_of[person]].push_back(person);
    }
  }
  return members;
}

File write_owners(std::span<const PersonId> declared, std::span<const PersonId> apparent,
                  const Codes& people) {
  File secret{owners_format().file_name, "declared,apparent\n"};
  for (std::size_t entry = 0; entry < declared.size(); ++entry) {
    add_row(secret.bytes,
            {people[declared[entry]], apparent[entry] == kNobody ? "" : people[apparent[entry]]});
  }
  return secret;
}

File write_links(std::string_view person_word, std::span<const PersonId> links,
                 const Codes& people) {
  File guess{"identity.csv", ""};
  add_row(guess.bytes, {person_word});
  for (const PersonId person : links) {
    add_row(guess.bytes, {people[person]});
  }
  return guess;
}

Score score_links(std::string_view person_word, const File& guess, const File& secret,
                  const Codes& people) {
  const Sheet owners(secret, {.header = "declared,apparent"});
  const std::size_t entries = owners.rows();
  const Sheet links(guess, {.header = person_word, .min_rows = entries, .max_rows = entries});
  Faults faults(guess);
  double declared = 0;
  double apparent = 0;
  for (std::size_t entry = 0; entry < entries; ++entry) {
    if (!people.find(owners(entry, 0))) {
      refuse(secret, owners.line(entry), std::string(person_word),
             "the secret must come from a release of this original");
    }
    if (!people.find(links(entry, 0))) {
      faults.add(links.line(entry), std::string(person_word),
                 formatted("the {} must be one that the knowledge lists", person_word));
    }
    declared += links(entry, 0) == owners(entry, 0) ? 1 : 0;
    apparent += links(entry, 0) == owners(entry, 1) ? 1 : 0;
  }
  faults.refuse_if_any();
  declared /= static_cast<double>(entries);
  apparent /= static_cast<double>(entries);
  Score score = identity_score(declared, 1 / static_cast<double>(people.size()),
                               {{"apparent_rate", apparent}});
  score.success = std::max(declared, apparent);
  return score;
}

}  // namespace ashtrace::contest
