#include "ashtrace/contest/rule_set.hpp"

#include <cmath>

#include "ashtrace/contest/linkage/lookalikes.hpp"
#include "ashtrace/contest/linkage/owners.hpp"
#include "ashtrace/contest/rules/households/attacks.hpp"
#include "ashtrace/contest/rules/households/defences.hpp"
#include "ashtrace/contest/rules/households/estimates.hpp"
#include "ashtrace/contest/rules/households/utility.hpp"
#include "ashtrace/io/cell_text.hpp"
#include "ashtrace/simulate/households.hpp"

namespace ashtrace::contest::households {
namespace {

Description describe() {
  return {
      .name = "households",
      .title = "A survey of households' spending, with a row for each (after PWS Cup 2015)",
      .original = {"original.csv",
                   "A header, then a row for each household: quasi-identifiers, and amounts with "
                   "their total. A household is called by its row's number, from 1."},
      .knowledge = {"knowledge.csv",
                    "`household`, all its quasi-identifiers, and a share of its amounts in columns "
                    "`amount:NAME`. An unknown amount is blank, and the one to estimate is `?`."},
      .submission = {"submission.csv",
                     "The original's columns, and `row`: the household that the row comes from, "
                     "each once at most. Without `row`, the rows line up with the original's. Keep "
                     "half of them at least. A quasi-identifier is `*` or a value from its column, "
                     "an amount is a number, and the total is their sum within 1%."},
      .release = {"release.csv", "The submission without `row`, shuffled."},
      .secret = owners_format(),
      .identity_guess =
          {"identity.csv",
           "`household`, with a line for each row of the release. Repeats are allowed."},
      .attribute_guess = {"attribute.csv",
                          "`amount`, with a line for each household: its amount marked `?`."},
      .scoring = scoring_help(
          "`moments`, `correlations`, `cross_means`, `cross_counts` and `deleted`",
          "An estimate's error is the gap between its rank and the true amount's in the "
          "original's column. It succeeds by the share that it saves of the error of `blind`, "
          "which ignores the release."),
      .defences = sample_defences(),
      .attacks = sample_attacks(),
      .people = 1000,
      .knowledge_share = 0.5,
      .utility_floor = 0.55,
      .utility_weight = 0.5};
}

class SurveyJudge final : public Judge {
 public:
  explicit SurveyJudge(Dataset dataset)
      : dataset_(std::move(dataset)),
        survey_(dataset_.original, kMostLinked),
        numbering_(survey_.table().rows()) {}

  std::size_t people() const override { return survey_.table().rows(); }

  void check(const File& submission) const override { survey_.read_submission(submission); }

  Utility utility(const File& submission) const override {
    return measure_utility(survey_, survey_.read_submission(submission));
  }

  Publication publish(const File& submission, RandomSource& random) const override {
    const Submission submitted = survey_.read_submission(submission);
    std::vector<PersonId> declared = shuffled_people(submitted.table.rows(), random);
    Table release = submitted.table.pick(declared);
    for (PersonId& row : declared) {
      row = submitted.declared[row];
    }
    File published{"release.csv", survey_.write(release)};
    Clues clues;
    const auto apparent = link_rows(release, survey_.table(), clues).draw(random);
    return {std::move(published), write_owners(declared, apparent, numbering_.names())};
  }

  Score score(Goal goal, const File& guess, const File& secret) const override {
    if (goal == Goal::kIdentity) {
      return score_links("household", guess, secret, numbering_.names());
    }
    const std::vector<double> estimates = read_estimates(guess, people());
    const Knowledge knowledge(dataset_.knowledge);
    if (knowledge.table.rows() != people() || knowledge.amount_names != survey_.amount_names()) {
      refuse(dataset_.knowledge, 0, "knowledge", "the knowledge must be that of this original");
    }
    return attribute_score(accuracy(estimates, knowledge.asked),
                           accuracy(estimate_blindly(knowledge), knowledge.asked));
  }

  File defend(std::string_view name, std::span<const double> parameters,
              std::uint64_t seed) const override {
    const Submission submission = households::defend(survey_, name, parameters, seed);
    return {"submission.csv", survey_.write(submission.table, submission.declared)};
  }

 private:
  double accuracy(std::span<const double> estimates, std::span<const std::uint32_t> asked) const {
    const auto& amounts = survey_.table().amounts;
    const std::vector<RankScale> scales(amounts.begin(), amounts.end());
    double error = 0;
    for (std::size_t household = 0; household < people(); ++household) {
      const RankScale& scale = scales[asked[household]];
      error += std::abs(scale.rank(estimates[household]) -
                        scale.rank(amounts[asked[household]][household]));
    }
    return 1 - error / static_cast<double>(people());
  }

  Dataset dataset_;
  Survey survey_;
  Numbering numbering_;
};

/// The rows of all the files, under the first one's header.
File join(std::span<const File> source) {
  File joined{source.size() == 1 ? source.front().name : "the files joined", ""};
  std::vector<std::string_view> header;
  for (const File& file : source) {
    const Sheet sheet(file, {.any_header = true});
    const auto add_line = [&](const auto& cell_at) {
      std::vector<std::string> cells(sheet.columns());
      for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = as_spreadsheet_text(cell_at(column));
      }
      add_row(joined.bytes, std::vector<std::string_view>(cells.begin(), cells.end()));
    };
    if (joined.bytes.empty()) {
      add_line([&](std::size_t column) { return sheet.header()[column]; });
      header = sheet.header();
    } else if (sheet.header() != header) {
      refuse(file, 1, "header", "the first line must be the same in every file");
    }
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      // Blank lines stay, so that a fault gets its line in the organiser's file.
      joined.bytes.append(sheet.line(row) - (row > 0 ? sheet.line(row - 1) : 1) - 1, '\n');
      add_line([&](std::size_t column) { return sheet(row, column); });
    }
  }
  return joined;
}

class Rules final : public RuleSet {
 public:
  const Description& description() const override { return description_; }

  File simulate(std::size_t people, std::uint64_t seed) const override {
    File source{"households.csv", ""};
    std::vector<std::string_view> header(kHouseholdTraits.begin(), kHouseholdTraits.end());
    header.insert(header.end(), kHouseholdAmounts.begin(), kHouseholdAmounts.end());
    add_row(source.bytes, header);
    const auto add_cells = [&](const auto& numbers) {
      for (const auto number : numbers) {
        source.bytes.append(std::to_string(number)).push_back(',');
      }
    };
    for (const Household& household : simulate_households({people, seed})) {
      add_cells(household.traits);
      add_cells(household.amounts);
      source.bytes.back() = '\n';
    }
    return source;
  }

  std::vector<Dataset> prepare(std::span<const File> source, std::size_t parts, double share,
                               RandomSource& random) const override {
    const File joined = join(source);
    const Survey survey(joined, kMaxRows);
    std::vector<Dataset> datasets;
    for (const auto& part : deal_owners(survey.table().rows(), parts, share, random)) {
      File original = {"original.csv", survey.write(survey.table().pick(part))};
      // The judge sorts out the columns by the part alone, which may differ from the whole.
      const Survey own(original, kMostLinked);
      File knowledge = {"knowledge.csv", own.write_knowledge(own.table(), share, random)};
      datasets.push_back({std::move(original), std::move(knowledge)});
    }
    return datasets;
  }

  std::unique_ptr<const Judge> load(Dataset dataset) const override {
    return std::make_unique<SurveyJudge>(std::move(dataset));
  }

  Guesses attack(std::string_view name, const File& release, const File& knowledge,
                 std::uint64_t seed) const override {
    return households::attack(name, release, knowledge, seed);
  }

 private:
  Description description_ = describe();
};

}  // namespace

const RuleSet& rule_set() {
  static const Rules kRules;
  return kRules;
}

}  // namespace ashtrace::contest::households
