#include "ashtrace/report/unicity_text.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/report/wording.hpp"

namespace ashtrace {
namespace {

std::string points_text(int points) { return counted(points, "point", "points"); }

std::string duration_text(Seconds seconds) {
  return seconds % kMinute == 0 ? formatted("{} min", seconds / kMinute)
                                : formatted("{} s", seconds);
}

std::string fewer_text(const Unicity& one) {
  if (one.people_with_fewer == 0) {
    return "";
  }
  return formatted("; of {} with fewer points, the whole trace singles out {}{}",
                   with_commas(one.people_with_fewer), one.is_fewer_exact ? "" : "about ",
                   with_commas(one.fewer_singled_out));
}

std::string sweep_table(const Sweep& sweep, std::size_t index) {
  const int points = sweep.cells.front().unicity[index].points;
  std::string text = formatted("\n{:<12}", points_text(points));
  for (const SlotLength& slot : sweep.axes.slots) {
    text += formatted("{:>11}", slot.name());
  }
  for (std::size_t i = 0; i < sweep.cells.size(); ++i) {
    if (i % sweep.axes.slots.size() == 0) {
      text += formatted("\n  {:<10}", grid_name(sweep.cells[i].grid));
    }
    const Unicity& one = sweep.cells[i].unicity[index];
    text += formatted("{:>11}", one.people == 0 ? "-" : percent(one.share.estimate));
  }
  const auto law = std::ranges::find(sweep.laws, points, &ScalingLaw::points);
  if (law != sweep.laws.end()) {
    text += formatted("\n  Fit: {:.2f} - (area * length)^{:.3f}, with R^2 = {:.2f}", law->alpha,
                      law->beta, law->r_squared);
  }
  return text + '\n';
}

}  // namespace

std::string knowledge_text(const Knowledge& knowledge, const std::optional<std::string>& amount,
                           const std::vector<std::string>& known) {
  const auto& [metres, seconds] = knowledge.within;
  std::vector<std::string> parts{metres ? "a place within " + distance_text(*metres) : "a place"};
  if (!knowledge.slot.is_none()) {
    parts.push_back(seconds ? "a time within " + duration_text(*seconds) : "a slot");
  }
  if (amount) {
    parts.push_back(
        knowledge.amount_resolution == 0
            ? *amount
            : formatted("{} to within {}", *amount, percent(knowledge.amount_resolution)));
  }
  parts.insert(parts.end(), known.begin(), known.end());
  return formatted("A known point is {}.\n", join_words(parts, "and"));
}

std::string unicity_text(const std::vector<Unicity>& unicity, Subsets subsets) {
  std::string text = subsets == Subsets::kUniform
                         ? "Distinct sets of points that single someone out, with 95% intervals:\n"
                         : "People singled out by their own points, picked at random, with 95% "
                           "intervals:\n";
  for (const Unicity& one : unicity) {
    const std::string share =
        one.people == 0 ? "nobody has that many"
                        : formatted("{} ({}) among {}", percent(one.share.estimate),
                                    range_text(one.share), counted(one.people, "person", "people"));
    text += formatted("  {:<10}{}{}\n", points_text(one.points), share, fewer_text(one));
  }
  return text;
}

std::string sweep_text(const Sweep& sweep) {
  std::string text = "\nBy cell size and slot length, sampled:\n";
  for (std::size_t i = 0; !sweep.cells.empty() && i < sweep.cells.front().unicity.size(); ++i) {
    text += sweep_table(sweep, i);
  }
  return text;
}

std::string population_text(const std::vector<PopulationCurve>& curves) {
  std::string text = "\nBy number of people:\n";
  for (const PopulationCurve& curve : curves) {
    text += curve.sizes.empty() ? "" : formatted("\n{}\n", points_text(curve.points));
    for (const UnicityAtSize& size : curve.sizes) {
      text +=
          formatted("  {:>13}  {} ({}{})\n", with_commas(size.people), percent(size.share.estimate),
                    size.is_extrapolated ? "extrapolated: " : "", range_text(size.share));
    }
  }
  return text;
}

}  // namespace ashtrace
