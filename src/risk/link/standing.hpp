#pragma once

#include <array>
#include <span>
#include <vector>

#include "ashtrace/risk/link/choice.hpp"

namespace ashtrace::linking {

/// A score for each host of a list. `options` are their features, end to end.
std::vector<float> score_options(std::span<const float> options, std::span<const float> weights);

/// What tells whether the right host is in a list: how far the best is ahead, and how well they
/// explain each other for their lengths.
struct Standing {
  Standing() = default;
  Standing(std::span<const float> options, std::span<const float> scores);

  /// The logarithm of the sum of the scores' exponentials.
  float log_total = 0;
  /// Over the second, and over the eighth.
  float lead = 0;
  float wide_lead = 0;
  /// Of the second over the third, if there is one: the lead that a wrong host has.
  float second_lead = 0;
  bool has_third = false;
  std::array<float, 8> fits{};
};

/// Tells from a standing whether the right host is in the list.
class StandingModel {
 public:
  StandingModel() = default;
  /// Each list shows how it looks when the right host is there and, without them, when not.
  /// `guests` also counts those who have no list, as their host wasn't found.
  StandingModel(const Choices& lists, std::span<const float> weights, std::size_t guests);

  /// Leads are first divided by `scale`.
  float log_odds(const Standing& standing, float scale = 1) const;

  /// How many times longer leads are here than in the rehearsal, whose traces are shorter and share
  /// no moments. Wrong hosts show that, without the truth. `absent` is the share of the lists that
  /// lack their right host.
  float scale_of(std::span<const Standing> standings, double absent) const;

  /// How far leads alone can be relied on, from 0 to 1. Where the rehearsal's best host is often
  /// wrong, a short lead is no sign of absence, and a slight error in the scale would hide links.
  float trust() const { return trust_; }

 private:
  /// For the leads alone, and with the fits.
  std::array<std::vector<float>, 2> weights_;
  float second_lead_ = 1;
  float trust_ = 0;
};

}  // namespace ashtrace::linking
