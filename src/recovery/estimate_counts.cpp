#include "ashtrace/recovery/estimate_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/recovery/estimate/clipped_noise.hpp"
#include "ashtrace/recovery/estimate/count_sheet.hpp"
#include "ashtrace/recovery/estimate/table_profile.hpp"
#include "ashtrace/recovery/estimate/whole_counts.hpp"

namespace ashtrace {
namespace {

using estimate::Belief;
using estimate::CountSheet;
using estimate::TableProfile;
using Kind = PublishedCell::Kind;

constexpr std::size_t kMostCells = 100'000'000;
/// Whole numbers up to here are exact in a float.
constexpr double kLargestCount = 1 << 24;

/// The table without the places that can't be put on a map, if only some can't.
std::optional<PublishedCounts> without_unlocated(const PublishedCounts& table) {
  const Places& places = table.places;
  if (places.are_all_located() || std::ranges::none_of(places.positions, &Position::is_located)) {
    return std::nullopt;
  }
  PublishedCounts kept{{places.frame}, table.timeline, {}, table.absent_below};
  std::vector<PlaceId> place_of(places.size(), kUnseen);
  for (PlaceId place = 0; place < places.size(); ++place) {
    if (places.positions[place].is_located()) {
      place_of[place] = kept.places.size();
      kept.places.names.push_back(places.name(place));
      kept.places.positions.push_back(places.positions[place]);
    }
  }
  for (SlotId slot = 0; slot < table.cells.size(); ++slot) {
    for (const auto& [place, kind, value] : table.cells[slot]) {
      if (place_of[place] != kUnseen) {
        kept.cells.items.push_back({place_of[place], kind, value});
      }
    }
    kept.cells.close_group();
  }
  return kept;
}

/// The table with its empty cells hidden under `bound`.
PublishedCounts with_empty_cells_hidden(PublishedCounts table, double bound) {
  table.absent_below = bound;
  for (PublishedCell& cell : table.cells.items) {
    if (cell.kind == Kind::kShown && cell.value == 0) {
      cell = {cell.place, Kind::kHidden, bound};
    }
  }
  return table;
}

/// The people that one unit of the table stands for.
double find_scale(const TableProfile& profile, std::size_t places,
                  std::optional<std::uint64_t> population) {
  if (!population) {
    if (profile.is_shares()) {
      throw InputError(
          "the values are shares or percentages; say how many people they are of with "
          "--population");
    }
    return 1;
  }
  const auto people = static_cast<double>(*population);
  if (profile.is_shares()) {
    return people / (profile.median_total() > 10 ? 100 : 1);
  }
  const double most = profile.noise > 0 ? profile.median_total() : std::ranges::max(profile.totals);
  const double slack = 3 * profile.noise * std::sqrt(places) +
                       (profile.base > 1 ? profile.base / 2 * static_cast<double>(places) : 0);
  // An unknown cell is allowed as much again as the cells shown.
  double room = 2 * most + static_cast<double>(places) * profile.hidden_below;
  for (std::size_t slot = 0; slot < profile.totals.size(); ++slot) {
    room = std::min(room, std::max(most, profile.totals[slot] + profile.unshown[slot]));
  }
  const bool are_people = people >= std::max(most - slack, most / 1.5) && people <= room + slack;
  if (are_people || most <= 0) {
    return 1;
  }
  const bool are_percentages = profile.has_fractions && most < 100 && room >= 100;
  return people / (are_percentages ? 100 : most);
}

class Estimator {
 public:
  Estimator(const PublishedCounts& table, TableProfile profile,
            std::optional<std::uint64_t> population, bool was_clipped)
      : table_(table),
        profile_(std::move(profile)),
        was_clipped_(was_clipped),
        population_(population),
        scale_(find_scale(profile_, table.places.size(), population)),
        base_(scale_ == 1 ? profile_.base : 1) {}

  Counts run(std::vector<std::string>& notes) {
    describe(notes);
    const Timeline full = table_.timeline.filled();
    const std::size_t missing = full.size() - table_.timeline.size();
    const bool is_exact = profile_.hidden + profile_.unknown == 0 && profile_.noise == 0 &&
                          !profile_.has_fractions && base_ == 1 && scale_ == 1;
    Counts counts = is_exact ? as_shown() : estimated(notes);
    if (missing == 0) {
      return counts;
    }
    // Only a steady total shows that people were there while the table is silent.
    bool is_steady = counts.timeline.size() > 2;
    for (SlotId slot = 1; is_steady && slot < counts.timeline.size(); ++slot) {
      is_steady = counts.total(slot) == counts.total(0);
    }
    const bool fills = is_steady && 4 * missing <= full.size() && !has_several_offsets();
    notes.push_back(formatted(
        "{} no row, and {}.", counted(missing, "slot has", "slots have"),
        fills ? "so counts estimated from the slots around and from other days" : "so no counts"));
    return fills ? with_slots_filled(counts, full) : counts;
  }

 private:
  bool has_several_offsets() const {
    return std::ranges::any_of(table_.timeline.slots, [&](const Slot& slot) {
      return table_.timeline.clock.period_at(slot.start).offset != slot.offset;
    });
  }

  void describe(std::vector<std::string>& notes) const {
    if (scale_ != 1) {
      notes.push_back(
          formatted("The values are taken as {} of {}.",
                    profile_.is_shares() ? "shares" : "weights, scaled to a largest total",
                    counted(*population_, "person", "people")));
    }
    if (profile_.hidden > 0) {
      notes.push_back(formatted(
          "{} hidden as under {:g}, and estimated from the slots around and from other days.",
          counted(profile_.hidden, "cell is", "cells are"), profile_.hidden_below * scale_));
    }
    if (profile_.unknown > 0) {
      notes.push_back(
          formatted("{} unknown, and estimated from the slots around and from other days.",
                    counted(profile_.unknown, "cell is", "cells are")));
    }
    if (profile_.noise > 0) {
      notes.push_back(formatted("{} of about ±{:.2g}, which is smoothed over each place's slots.",
                                was_clipped_ ? "The counts' jitter shows noise, clipped at zero,"
                                             : "Negative values show noise",
                                profile_.noise));
    } else if (base_ > 1) {
      notes.push_back(formatted(
          "All counts are multiples of {:g}, so they are taken as rounded to the nearest; if they "
          "are weights, give --population.",
          base_));
    } else if (profile_.has_fractions && scale_ == 1) {
      notes.emplace_back(
          "Fractional counts are rounded to whole people; if they are weights or shares, give "
          "--population.");
    }
  }

  static void check_size(double count) {
    if (std::abs(count) >= kLargestCount) {
      throw InputError(
          formatted("a count is past the limit of {}; if the values are weights, give --population",
                    with_commas(static_cast<std::uint64_t>(kLargestCount))));
    }
  }

  Counts as_shown() const {
    Counts counts{table_.places, table_.timeline, {}};
    for (SlotId slot = 0; slot < table_.cells.size(); ++slot) {
      for (const PublishedCell& cell : table_.cells[slot]) {
        check_size(cell.value);
        if (cell.value > 0) {
          counts.cells.items.push_back({cell.place, static_cast<std::uint32_t>(cell.value)});
        }
      }
      counts.cells.close_group();
    }
    return counts;
  }

  static Belief belief_of(double low, double high, double mean, double variance = 0) {
    return {static_cast<float>(low), static_cast<float>(high), static_cast<float>(mean),
            static_cast<float>(variance)};
  }

  Belief belief_in(Kind kind, double value) const {
    if (kind == Kind::kUnknown) {
      return {0, Belief::kNoBound};
    }
    const double count = value * scale_;
    check_size(count);
    if (kind == Kind::kHidden) {
      const double high = std::max(0.0, estimate::whole_bound(count) - 1);
      const double low = std::min(profile_.shows_zeros ? 1.0 : 0.0, high);
      return belief_of(low, high, std::clamp(hidden_mean_, low, high));
    }
    if (profile_.noise > 0) {
      return belief_of(0, kLargestCount, count, 1);
    }
    const double reach = std::floor(base_ / 2);
    const auto level = static_cast<std::size_t>(count / base_);
    return belief_of(std::max(0.0, count - reach), count + reach,
                     level < rounded_means_.size() ? rounded_means_[level] : count);
  }

  static CountSheet blank_sheet(const Timeline& timeline, std::size_t places, Belief belief) {
    if (places * timeline.size() > kMostCells) {
      throw InputError(formatted(
          "{} places by {} slots are past the limit of {} cells for a table that isn't exact; "
          "take a shorter period",
          with_commas(places), with_commas(timeline.size()), with_commas(kMostCells)));
    }
    return {timeline, places, std::vector<Belief>(places * timeline.size(), belief)};
  }

  Counts estimated(std::vector<std::string>& notes) {
    hidden_mean_ = profile_.hidden > 0 ? estimate::hidden_mean(table_, profile_, scale_) : 0;
    if (base_ > 1) {
      rounded_means_ = estimate::rounded_means(table_, profile_);
    }
    const Belief absent = table_.absent_below  ? belief_in(Kind::kHidden, *table_.absent_below)
                          : profile_.noise > 0 ? Belief()
                                               : belief_in(Kind::kShown, 0);
    CountSheet sheet = blank_sheet(table_.timeline, table_.places.size(), absent);
    for (SlotId slot = 0; slot < table_.cells.size(); ++slot) {
      for (const PublishedCell& cell : table_.cells[slot]) {
        sheet.at(cell.place, slot) = belief_in(cell.kind, cell.value);
      }
    }
    if (profile_.noise > 0) {
      estimate::remove_noise(sheet, profile_.noise * scale_);
    }
    estimate::infer_from_neighbours(sheet);
    return {table_.places, table_.timeline,
            estimate::round_counts(sheet, find_totals(sheet, notes))};
  }

  /// What each slot should add up to; empty if nothing says.
  std::vector<double> find_totals(CountSheet& sheet, std::vector<std::string>& notes) const {
    const bool is_all_shown = profile_.hidden + profile_.unknown == 0;
    if (is_all_shown && profile_.noise == 0 && base_ == 1) {
      return profile_.is_shares() ? rescale_shares(sheet) : std::vector<double>();
    }
    std::vector<double> totals;
    std::optional<double> steady;
    if (is_all_shown && profile_.noise > 0) {
      // Noise cancels in the sum of the raw values, which is no longer so once they are smoothed.
      totals = profile_.totals;
      const auto slots = static_cast<double>(totals.size());
      const double mean = std::reduce(totals.begin(), totals.end()) / slots;
      double squares = 0;
      for (double& total : totals) {
        squares += (total - mean) * (total - mean);
        total *= scale_;
      }
      if (squares <= 2 * profile_.noise * profile_.noise * table_.cells.items.size()) {
        steady = std::max(0.0, std::round(mean * scale_));
      }
    } else if (profile_.hidden == 0 && base_ == 1 && shows_everyone()) {
      notes.emplace_back("The cells shown have one total in each slot, so the others are empty.");
      return std::vector<double>(sheet.timeline.size(), profile_.totals[0] * scale_);
    } else {
      steady = estimate::find_steady_total(sheet);
      suggest_population(sheet, notes);
    }
    if (!steady) {
      return population_ && !is_all_shown ? totals_within_population(sheet) : totals;
    }
    const std::uint64_t people = population_.value_or(static_cast<std::uint64_t>(*steady));
    notes.push_back(formatted("The total seems steady, so each slot is made to hold {}.",
                              counted(people, "person", "people")));
    return std::vector<double>(sheet.timeline.size(), static_cast<double>(people));
  }

  /// As where a pivot table leaves its zeros blank.
  bool shows_everyone() const {
    const std::vector<double>& totals = profile_.totals;
    const double total = totals[0] * scale_;
    return totals.size() >= 6 && total > 0 &&
           std::ranges::all_of(totals, [&](double other) { return other == totals[0]; }) &&
           (!population_ || std::round(total) == static_cast<double>(*population_));
  }

  void suggest_population(CountSheet& sheet, std::vector<std::string>& notes) const {
    const std::vector<double> totals = estimate::mean_totals(sheet);
    const double unshown = 1 - scale_ *
                                   std::reduce(profile_.totals.begin(), profile_.totals.end()) /
                                   std::reduce(totals.begin(), totals.end());
    if (!population_ && profile_.hidden + profile_.unknown > 0 && unshown > 0.2) {
      notes.push_back(
          formatted("About {} of the people seem to be in cells that aren't shown, so their number "
                    "is a rough "
                    "guess; give it with --population.",
                    percent(unshown)));
    }
  }

  /// Totals that vary as the means do, none of them over the population. Where most of the people
  /// are hidden, the population is a better guide to the largest than the means are.
  std::vector<double> totals_within_population(CountSheet& sheet) const {
    const auto people = static_cast<double>(*population_);
    std::vector<double> totals = estimate::mean_totals(sheet);
    const double most = std::ranges::max(totals);
    const bool is_mostly_hidden =
        profile_.hidden > 0 && 2 * scale_ * std::ranges::max(profile_.totals) < most;
    for (double& total : totals) {
      total = is_mostly_hidden ? total * people / most : std::min(total, people);
    }
    return totals;
  }

  /// Shares that were rounded add up to nearly the whole, and are made to add up to it exactly.
  std::vector<double> rescale_shares(CountSheet& sheet) const {
    const auto people = static_cast<double>(*population_);
    if (std::abs(profile_.median_total() * scale_ / people - 1) > 0.15) {
      return {};
    }
    for (Belief& belief : sheet.beliefs) {
      const double reach = belief.mean > 0 ? std::max(0.02 * belief.mean, 0.5) : 0;
      belief = belief_of(std::max(0.0, belief.mean - reach), belief.mean + reach, belief.mean,
                         belief.mean);
    }
    return std::vector<double>(sheet.timeline.size(), people);
  }

  static Counts with_slots_filled(const Counts& counts, const Timeline& full) {
    CountSheet sheet = blank_sheet(full, counts.places.size(), {0, Belief::kNoBound});
    for (SlotId slot = 0; slot < counts.timeline.size(); ++slot) {
      const std::size_t at =
          std::ranges::lower_bound(full.slots, counts.timeline.slots[slot]) - full.slots.begin();
      for (PlaceId place = 0; place < sheet.places; ++place) {
        sheet.at(place, at) = {};
      }
      for (const auto [place, count] : counts.cells[slot]) {
        sheet.at(place, at) = belief_of(count, count, count);
      }
    }
    estimate::infer_from_neighbours(sheet);
    return {counts.places, full,
            estimate::round_counts(sheet, std::vector<double>(full.size(), counts.total(0)))};
  }

  const PublishedCounts& table_;
  const TableProfile profile_;
  bool was_clipped_;
  std::optional<std::uint64_t> population_;
  double scale_;
  double base_;
  double hidden_mean_ = 0;
  std::vector<double> rounded_means_;
};

}  // namespace

EstimatedCounts estimate_counts(const PublishedCounts& published,
                                std::optional<std::uint64_t> population) {
  if (population) {
    check_range("--population", static_cast<double>(*population), 1, 1e9);
  }
  EstimatedCounts result;
  auto located = without_unlocated(published);
  if (located) {
    result.notes.push_back(formatted(
        "{} left out for want of coordinates.",
        counted(published.places.size() - located->places.size(), "place is", "places are")));
  }
  if (!published.cells.items.empty()) {
    const PublishedCounts& table = located ? *located : published;
    const TableProfile profile(table);
    const auto clipped =
        profile.is_shares() ? std::nullopt : estimate::find_clipped_noise(table, profile.base > 1);
    if (clipped) {
      located = estimate::unclipped(table, *clipped);
    } else if (const auto bound = estimate::unmarked_bound(table, profile);
               bound && population &&
               static_cast<double>(*population) > std::ranges::max(profile.totals)) {
      located = with_empty_cells_hidden(table, *bound);
    } else if (bound) {
      result.notes.push_back(formatted(
          "No count is under {0:g}, and empty cells are taken as zero; if small counts were left "
          "out, give --hidden-below {0:g}.",
          *bound));
    }
    const PublishedCounts& mended = located ? *located : published;
    TableProfile mended_profile(mended);
    if (clipped) {
      mended_profile.noise = clipped->deviation;
    }
    result.counts = Estimator(mended, std::move(mended_profile), population, clipped.has_value())
                        .run(result.notes);
  }
  if (result.counts.cells.items.empty()) {
    throw InputError("the table counts nobody");
  }
  return result;
}

}  // namespace ashtrace
