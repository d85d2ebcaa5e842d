#include "ashtrace/contest/rules/pws2019/judge.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/rules/pws2019/attacks.hpp"
#include "ashtrace/contest/rules/pws2019/best.hpp"
#include "ashtrace/contest/rules/pws2019/defences.hpp"
#include "ashtrace/contest/rules/pws2019/owners.hpp"
#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

constexpr std::string_view kSecretHeader = "pse_id,user_id";
constexpr std::string_view kSwappedSecretHeader = "pse_id,user_id,apparent_id";

class Judge2019 : public Judge {
 public:
  explicit Judge2019(const Dataset& dataset)
      : original_(read_traces(dataset.original, kUserHeader, Holds::kOneRegion)) {
    if (!dataset.knowledge.bytes.empty()) {
      knowledge_ = read_knowledge(dataset.knowledge, original_.people);
    }
  }

  std::size_t people() const override { return original_.people; }

  void check(const File& submission) const override { read(submission); }

  Utility utility(const File& submission) const override {
    const Cells cells = read(submission);
    double loss = 0;
    double hidden = 0;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      double error = 0;
      for (const Region member : cells[row]) {
        error += error_of(original_.cells.items[row], member);
      }
      loss += cells[row].empty() ? 1 : error / static_cast<double>(cells[row].size());
      hidden += cells[row].empty() ? 1 : 0;
    }
    const auto rows = static_cast<double>(cells.size());
    return {1 - loss / rows, {{"hidden", hidden / rows}}};
  }

  Publication publish(const File& submission, RandomSource& random) const override {
    const Cells cells = read(submission);
    std::vector<std::size_t> order(people());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(std::span(order));
    Traces release{people() + 1, people(), original_.first_time, original_.times, {}};
    const std::vector<PersonId> apparent = apparent_owners(original_, cells);
    const bool has_swaps = !std::ranges::is_sorted(apparent);
    std::string secret = std::string(has_swaps ? kSwappedSecretHeader : kSecretHeader) + '\n';
    for (std::size_t pseudonym = 0; pseudonym < people(); ++pseudonym) {
      secret += formatted("{},{}", release.first_id + pseudonym, order[pseudonym] + 1);
      secret += has_swaps ? formatted(",{}\n", apparent[order[pseudonym]] + 1) : "\n";
      for (std::size_t time = 0; time < release.times; ++time) {
        release.cells.add_group(cells[order[pseudonym] * release.times + time]);
      }
    }
    return {{"pubtraces.csv", write_traces(release, kReleaseHeader)},
            {"ptable.csv", std::move(secret)}};
  }

  Score score(Goal goal, const File& guess, const File& secret) const override {
    return goal == Goal::kIdentity ? score_people(guess, secret) : score_traces(guess);
  }

  File defend(std::string_view name, std::span<const double> parameters,
              std::uint64_t seed) const override {
    return {"anotraces.csv", write_cells(pws2019::defend(original_, name, parameters, seed))};
  }

 private:
  Cells read(const File& submission) const {
    return read_cells(submission, original_.cells.size(), Holds::kAnySet);
  }

  std::vector<std::uint64_t> read_users(const File& file, const Sheet& sheet,
                                        std::size_t column) const {
    Faults faults(file);
    std::vector<std::uint64_t> users;
    for (std::size_t row = 0; row < people(); ++row) {
      users.push_back(to_whole(sheet(row, column)).value_or(0));
      if (users.back() < 1 || users.back() > people()) {
        faults.add(sheet.line(row), "user", formatted("user_id must be from 1 to {}", people()));
      }
      if (column > 0 && to_whole(sheet(row, 0)) != people() + 1 + row) {
        faults.add(sheet.line(row), "order", formatted("pse_id must count from {}", people() + 1));
      }
    }
    faults.refuse_if_any();
    return users;
  }

  Score score_people(const File& guess, const File& secret) const {
    const auto open = [&](const File& file, std::string_view header) {
      return Sheet(file, {.header = header, .min_rows = people(), .max_rows = people()});
    };
    const auto guessed = read_users(guess, open(guess, "user_id"), 0);
    const bool has_swaps = secret.bytes.find("apparent_id") != std::string::npos;
    const Sheet owners = open(secret, has_swaps ? kSwappedSecretHeader : kSecretHeader);
    const auto count = static_cast<double>(people());
    const auto rate_by = [&](std::size_t column) {
      const auto truth = read_users(secret, owners, column);
      return std::inner_product(guessed.begin(), guessed.end(), truth.begin(), 0.0, std::plus(),
                                std::equal_to()) /
             count;
    };
    const double rate = rate_by(1);
    const double apparent = rate_by(owners.columns() - 1);
    Score score =
        identity_score(rate, 1 / count, {{"privacy", 1 - rate}, {"apparent_rate", apparent}});
    score.success = std::max(rate, apparent);
    return score;
  }

  double trace_privacy(std::span<const Region> guess) const {
    double error = 0;
    double weight = 0;
    for (std::size_t row = 0; row < guess.size(); ++row) {
      const Region truth = original_.cells.items[row];
      error += sensitivity_of(truth) * error_of(truth, guess[row]);
      weight += sensitivity_of(truth);
    }
    return error / weight;
  }

  Score score_traces(const File& guess) const {
    const double privacy =
        trace_privacy(read_cells(guess, original_.cells.size(), Holds::kOneRegion).items);
    if (!knowledge_) {
      throw UsageError("an estimate of traces is set against a baseline, which needs --knowledge");
    }
    const std::lock_guard lock(baseline_mutex_);
    if (!baseline_privacy_) {
      baseline_privacy_ = std::min(trace_privacy(replay(*knowledge_, original_)),
                                   trace_privacy(estimate_from_habits(*knowledge_, original_)));
    }
    return attribute_score(1 - privacy, 1 - *baseline_privacy_, {{"privacy", privacy}});
  }

  Traces original_;
  std::optional<Traces> knowledge_;
  mutable std::mutex baseline_mutex_;
  /// Worked out when it is first needed.
  mutable std::optional<double> baseline_privacy_;
};

}  // namespace

std::unique_ptr<const Judge> load_judge(const Dataset& dataset) {
  return std::make_unique<Judge2019>(dataset);
}

Traces read_knowledge(const File& file, std::size_t people) {
  Traces knowledge = read_traces(file, kUserHeader, Holds::kOneOrHidden);
  if (knowledge.people != people) {
    refuse(file, 0, "people",
           formatted("the knowledge has {}, and the traces that it goes with have {}",
                     counted(knowledge.people, "person", "people"), with_commas(people)));
  }
  if (people > kMaxPeople) {
    refuse(file, 0, "people",
           formatted("a data set may have {} people at most", with_commas(kMaxPeople)));
  }
  return knowledge;
}

}  // namespace ashtrace::contest::pws2019
