#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/commands/audit_reading.hpp"
#include "ashtrace/commands/check_evidence.hpp"
#include "ashtrace/commands/check_misfit.hpp"
#include "ashtrace/commands/release_reading.hpp"
#include "ashtrace/io/flows_reader.hpp"
#include "ashtrace/io/labelled_reader.hpp"
#include "ashtrace/io/manifest.hpp"
#include "ashtrace/io/moves_reader.hpp"
#include "ashtrace/protect/flow_membership.hpp"
#include "ashtrace/protect/roc.hpp"
#include "ashtrace/risk/plain_ids.hpp"
#include "ashtrace/risk/ranked_rows.hpp"

// The figures of counts and flows.
namespace ashtrace::release_check {
namespace {

using CellKind = PublishedCell::Kind;

Figure truth_misfits() {
  return Figure::not_made("The data given does not seem to be what the file was made from.",
                          "Check --truth, --gaps, --grid, --places and --zone.");
}

/// The step that the shown counts are multiples of, if there are enough of them to tell.
std::uint32_t rounding_of(const LabelledTable& table) {
  std::uint32_t step = 0;
  for (const auto& [low, high, shown] : table.counts) {
    if (shown && low == high) {
      return 1;
    }
    step = std::gcd(step, shown.value_or(0));
  }
  return std::max(step, 1U);
}

class TableExaminer {
 public:
  TableExaminer(const Case& job, const std::optional<std::string>& sha256)
      : job_(job), options_(job.options), gaps_(parse_gaps(options_.gaps)) {
    related_ = read_by_either_names(job.release_source(), [&](const TraceSource& source) {
      RelatedTables related = options_.related;
      related.paths.insert(related.paths.begin(), options_.release);
      source_ = related.reading;
      source_.path = options_.release;
      source_.time = source.time;
      source_.place = source.place;
      source_.zone = source.zone;
      source_.time_format = source.time_format;
      source_.encoding = source.encoding;
      related.reading = source_;
      return read_related(related);
    });
    if (!options_.related.slots.empty() && options_.related.slots[0] != "none") {
      source_.slot = options_.related.slots[0];
    }
    for (LabelledTable& one : related_.tables) {
      std::erase_if(one.words_not_read, [&](const std::string& word) {
        return is_among(word, job.policy.accepted_marks);
      });
      check_counts_are_read(one, ", or list it as marks = [...] under [accept] if it hides one");
    }
    find_manifest(sha256);
  }

  Evidence run() {
    Evidence evidence{.kind = job_.kind,
                      .rows = table().counts.size(),
                      .columns_not_assessed = columns_not_assessed(),
                      .can_name_columns = !table().is_wide,
                      .other_tables = manifest_ ? 0 : related_.tables.size() - 1,
                      .is_private = manifest_.has_value(),
                      .protects_trips = manifest_ && manifest_->unit == PrivacyUnit::kTrip,
                      .notes = related_.notes};
    if (!manifest_) {
      evidence.has_unread_remarks =
          std::ranges::any_of(related_.tables, &LabelledTable::has_unread_remarks);
      if (is_ranked_by_hidden_counts(table())) {
        evidence.order_leak = OrderLeak::kCounts;
      }
    }
    for (const LabelColumn& column : table().columns) {
      // Those that weren't assessed are looked at with the other kinds'.
      if (std::ranges::count(evidence.columns_not_assessed, column.name) == 0) {
        evidence.add_plain_ids(column.name, find_plain_ids(column.labels, column.name));
      }
    }
    const auto measure = [&](Limit limit, const std::function<Figure()>& attack) {
      job_.measure(limit, evidence, attack);
    };
    measure(Limit::kSmallestGroup, [&] { return smallest_count(); });
    measure(Limit::kSubtraction, [&] { return leaks(evidence.notes); });
    if (job_.kind == ReleaseKind::kCounts) {
      measure(Limit::kRecovery, [&] { return recovery(); });
    }
    measure(Limit::kMembership, [&] { return membership_score(); });
    measure(Limit::kEpsilon, [&] { return guarantee(&Budget::epsilon); });
    measure(Limit::kDelta, [&] { return guarantee(&Budget::delta); });
    measure(Limit::kTotalEpsilon, [&] { return total_epsilon(); });
    return evidence;
  }

 private:
  const LabelledTable& table() const { return related_.tables[0]; }

  void find_manifest(const std::optional<std::string>& sha256) {
    const std::string path = options_.manifest.value_or(default_manifest_path(options_.release));
    if (std::error_code ignored; !options_.manifest && !std::filesystem::exists(path, ignored)) {
      no_guarantee_ = Figure::not_made("The file has no manifest, so it shows no such guarantee.",
                                       formatted("There is no {}; see --manifest.", path));
      return;
    }
    manifest_ = read_manifest(path);
    if (!sha256 || manifest_->sha256 != sha256) {
      no_guarantee_ =
          Figure::not_made("The manifest is not of this file, or the file has changed since.",
                           formatted("{} does not hold the release's SHA-256.", path));
      related_.notes.push_back(no_guarantee_.detail);
      manifest_.reset();
    } else if (manifest_->unit == PrivacyUnit::kTrip && !job_.policy.accepts_trip_unit) {
      no_guarantee_ = Figure::not_made("The guarantee is for one trip, and not for a person.",
                                       "If that is enough, set trip_unit = true under [accept].");
    }
  }

  bool has_guarantee() const { return manifest_ && no_guarantee_.note.empty(); }

  /// Noise takes the place of hiding only where the policy bounds how little of it there may be.
  bool is_noise_enough() const {
    const auto limit = job_.limits.find(Limit::kEpsilon);
    return has_guarantee() && limit != job_.limits.end() &&
           manifest_->budget.epsilon <= limit->second;
  }

  std::vector<std::string> columns_not_assessed() const {
    std::vector<std::string> names = table().columns_not_read;
    if (manifest_) {
      // The manifest vouches for every byte.
      return {};
    }
    using Kind = LabelColumn::Kind;
    // Enough for each year of age. More are likelier to be people or vehicles.
    constexpr std::size_t kMostSubgroups = 120;
    const bool has_places = std::ranges::any_of(table().columns, [](const LabelColumn& column) {
      return column.kind == Kind::kPlace || column.kind == Kind::kOrigin;
    });
    for (const LabelColumn& column : table().columns) {
      // A subgroup has several rows a cell. With one, a column tells something of those in it.
      if (column.is_attribute || column.is_doubtful ||
          (column.kind == Kind::kSubgroup && has_places && column.labels.size() > kMostSubgroups)) {
        names.push_back(column.name.empty() ? kUnnamedColumn : column.name);
      }
    }
    return names;
  }

  Figure smallest_count() const {
    if (is_noise_enough()) {
      return Figure::moot("Every count carries noise, so a small one stands for no real group.");
    }
    if (!table().is_whole) {
      return Figure::not_made(
          "The file holds shares or noisy numbers, which show no group's size.");
    }
    // Hiding under 3 tells of groups that hiding under 5 would not.
    std::uint32_t smallest = table().absent_below.value_or(LabelledCount::kNoBound);
    bool is_shown = false;
    for (const auto& [low, high, shown] : table().counts) {
      const bool is_small_mark = !shown && low <= 1 && high != LabelledCount::kNoBound;
      const std::uint32_t size = shown ? *shown : is_small_mark ? high + 1 : low;
      if (size > 0 && size <= smallest) {
        is_shown = !is_small_mark || (is_shown && size == smallest);
        smallest = size;
      }
    }
    if (smallest == LabelledCount::kNoBound) {
      return Figure::moot("No count above zero is shown.");
    }
    return Figure::exactly(
        smallest, is_shown ? "Zeros and hidden counts aside." : "Counts under this are hidden.");
  }

  Figure leaks(std::vector<std::string>& notes) const {
    if (is_noise_enough()) {
      return Figure::moot("The guarantee holds whatever is subtracted from these counts.");
    }
    const auto k = job_.limits.find(Limit::kSmallestGroup);
    const Subtraction result = subtract(
        related_.tables, related_.nestings,
        {.k = k == job_.limits.end() ? std::nullopt : std::optional(static_cast<int>(k->second)),
         .needs_narrowed = false});
    notes.insert(notes.end(), result.notes.begin(), result.notes.end());
    const auto count = static_cast<double>(result.leaks());
    if (!result.is_complete && count <= job_.limits.at(Limit::kSubtraction)) {
      return Figure::not_made("The totals are too tangled to be worked through.");
    }
    const std::size_t others = related_.tables.size() - 1;
    Figure figure = Figure::exactly(
        count, formatted("From its own totals{}: {} of {}, and {} of fewer than {}.",
                         others > 0 ? " and " + counted(others, "other table", "other tables") : "",
                         with_commas(result.revealed.size()),
                         counted(result.hidden_cells, "hidden count", "hidden counts"),
                         counted(result.small_groups.size(), "group", "groups"), result.k));
    figure.detail = count > 0 ? "ashtrace subtract lists them." : "";
    return figure;
  }

  const HolderTable& holder() {
    if (!holder_) {
      holder_ = read_by_either_names(options_.truth, [&](const TraceSource& truth) {
        return read_holder_table(source_, truth);
      });
    }
    return *holder_;
  }

  Figure recovery() {
    if (!job_.has_truth()) {
      return needs_truth();
    }
    const Part<RecoveryAudit> part = audit_table(holder(), {.gaps = gaps_, .seed = options_.seed});
    if (!part.result) {
      return Figure::not_made("The attack can't be run on this kind of table.", part.why_not);
    }
    // The wrong truth makes any attack look weak.
    const double misfit =
        misfit_of(holder().counts, aggregate(holder().truth, gaps_), rounding_of(table()));
    if (misfit > (part.result->doubts_truth ? 0.02 : manifest_ ? 0.7 : 0.25)) {
      return truth_misfits();
    }
    // A person's points rise and fall together, so each person is one trial.
    const auto people = static_cast<double>(holder().truth.people.size());
    return {wilson_interval(part.result->headline() * people, people),
            formatted("The share of people's whereabouts that the best attack gets right. A guess "
                      "that nobody leaves home gets {}.",
                      percent(part.result->best.floor_accuracy))};
  }

  /// What the table shows of its own defence. Totals and other tables may undo it, and zeros that
  /// are told from hidden counts undo hiding, so then it counts for nothing.
  template <typename Published>
  CountDefence defence_of(const Published& published) const {
    const bool has_more = related_.tables.size() > 1 ||
                          std::ranges::any_of(table().columns, [](const LabelColumn& column) {
                            return column.kind == LabelColumn::Kind::kSubgroup ||
                                   std::ranges::count(column.codes, kEveryLabel) > 0;
                          });
    if (has_more) {
      return {};
    }
    double bound = published.absent_below.value_or(INFINITY);
    bool hides = published.absent_below.has_value();
    for (const auto& cell : published.cells.items) {
      hides = hides || cell.kind == CellKind::kHidden;
      bound = cell.kind == CellKind::kUnknown ? bound : std::min(bound, cell.value);
    }
    const bool lists_all =
        published.absent_below ||
        published.cells.items.size() == published.cells.size() * published.cells[0].size();
    return {.hide_below = hides && lists_all && bound > 0 ? static_cast<std::uint32_t>(bound) : 0,
            .round_to = rounding_of(table())};
  }

  Figure membership_score() {
    if (has_guarantee()) {
      return Figure::exactly(rate_shifts({manifest_->budget.gaussian_mu()}).auc.high,
                             "The most that the guarantee allows, whatever the attack.");
    }
    if (manifest_) {
      return no_guarantee_;
    }
    if (!job_.has_truth()) {
      return needs_truth();
    }
    const auto result =
        job_.kind == ReleaseKind::kCounts ? membership_in_counts() : membership_in_flows();
    if (!result) {
      return truth_misfits();
    }
    const Interval informed = result->informed.auc;
    const Interval uninformed = result->uninformed.auc;
    return {informed.high >= uninformed.high ? informed : uninformed,
            "By someone who knows that person's movements, and perhaps everybody else's."};
  }

  std::optional<Membership> membership_in_counts() {
    const PublishedCounts& counts = holder().counts;
    const CountDefence defence = defence_of(counts);
    if (misfit_of(holder().counts, aggregate(holder().truth, gaps_), defence.round_to) > 0.25) {
      return std::nullopt;
    }
    const Records records = read_by_either_names(
        options_.truth, [&](const TraceSource& truth) { return read_onto(counts.places, truth); });
    return membership({records, counts.timeline.length, gaps_}, defence, {.seed = options_.seed});
  }

  std::optional<Membership> membership_in_flows() const {
    PublishedFlows flows = read_flows(source_).flows;
    if (flows.timeline.size() == 1 && flows.timeline.slots[0].local_start() == 0) {
      // So aggregate writes the whole period.
      flows.timeline.length = SlotLength::parse("none");
    }
    const CountDefence defence = defence_of(flows);
    const Moves moves = read_by_either_names(options_.truth, [&](const TraceSource& truth) {
      return read_moves(truth, flows.timeline.length, {}).moves;
    });
    // Another period or other places would make the defence look better than it is.
    return misfit_of(flows, aggregate(moves), rounding_of(table())) > 0.25
               ? std::nullopt
               : std::optional(membership(moves, defence, {.seed = options_.seed}));
  }

  Figure guarantee(double Budget::* part) const {
    if (!has_guarantee()) {
      return no_guarantee_;
    }
    return Figure::exactly(manifest_->budget.*part,
                           formatted("For one {}, as the manifest made with this file states.",
                                     privacy_unit_name(manifest_->unit)));
  }

  Figure total_epsilon() const {
    if (!has_guarantee()) {
      return no_guarantee_;
    }
    const Ledger ledger(options_.ledger);
    const Account account = ledger.accounts()[options_.source];
    const PrivacyUnit unit = manifest_->unit;
    if (std::ranges::none_of(account.charges, [&](const Charge& charge) {
          return charge.budget == manifest_->budget && charge.unit == unit;
        })) {
      return Figure::not_made("The ledger has no such release under this source.",
                              formatted("Check --ledger ({}) and --source.", ledger.path()));
    }
    if (account.releases(unit) < account.charges.size()) {
      return Figure::not_made("Some releases protect trips and others people, which don't add up.");
    }
    // Sums such as 0.1 + 0.2 must not break a limit of 0.3.
    return Figure::exactly(
        std::round(account.total(unit).epsilon * 1e9) / 1e9,
        formatted("The ledger lists {}.", counted(account.releases(unit), "release", "releases")));
  }

  const Case& job_;
  const CheckOptions& options_;
  Gaps gaps_;
  /// Of the release.
  CountsSource source_;
  /// The release is the first table.
  RelatedReading related_;
  /// Set only if it is this file's.
  std::optional<Manifest> manifest_;
  Figure no_guarantee_;
  std::optional<HolderTable> holder_;
};

}  // namespace

Evidence examine_table(const Case& job, const std::optional<std::string>& sha256) {
  return TableExaminer(job, sha256).run();
}

}  // namespace ashtrace::release_check
