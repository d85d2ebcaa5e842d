#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/geo/distance.hpp"
#include "ashtrace/protect/traces/draft.hpp"

namespace ashtrace::trace_defence {
namespace {

constexpr double kUselessErrorM = 2000;
/// Bounds the search in a slot that has very many points.
constexpr std::size_t kMostCompared = 64;

struct Errors {
  double loss = 0;
  double hidden = 0;
  double metres = 0;
};

Errors point_errors(const Traces& original, const Draft& draft) {
  const bool is_located = original.places.are_all_located();
  const auto from = is_located ? to_space(original.places) : std::vector<SpacePoint>();
  const auto to = is_located ? to_space(draft.places) : std::vector<SpacePoint>();
  std::vector<Errors> each(original.points.size());
  parallel_ranges(each.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t person = begin; person < end; ++person) {
      std::span<const Mark> later = draft.traces[person];
      for (const Point& point : original.points[person]) {
        while (!later.empty() && later[0].point.slot < point.slot) {
          later = later.subspan(1);
        }
        if (later.empty() || later[0].point.slot != point.slot) {
          ++each[person].hidden;
          ++each[person].loss;
          continue;
        }
        const Point same{point.slot, draft.place_of[point.place]};
        const auto kept = later[0].point == same
                              ? later.first(1)
                              : std::span(std::ranges::equal_range(later, same, {}, &Mark::point));
        if (!is_located) {
          each[person].loss += kept.empty() ? 1 : 0;
          continue;
        }
        double error_m = HUGE_VAL;
        for (const Mark& mark :
             kept.empty() ? later.first(std::min(later.size(), kMostCompared)) : kept) {
          if (mark.point.slot != point.slot) {
            break;
          }
          error_m = std::min(
              error_m, distance_m(from[point.place], to[mark.point.place], draft.places.frame));
        }
        each[person].metres += error_m;
        each[person].loss += std::min(1.0, error_m / kUselessErrorM);
      }
    }
  });
  return std::accumulate(each.begin(), each.end(), Errors{}, [](Errors sum, Errors one) {
    return Errors{sum.loss + one.loss, sum.hidden + one.hidden, sum.metres + one.metres};
  });
}

/// Each person's true points, at the resolution of the release.
Groups<Mark> true_marks(const Traces& original, const Draft& draft) {
  Groups<Mark> truth{original.points.starts, {}};
  truth.items.reserve(original.points.items.size());
  for (const Point& point : original.points.items) {
    truth.items.push_back({{point.slot, draft.place_of[point.place]}, 0});
  }
  tidy(truth);
  return truth;
}

double count_error(const Groups<Mark>& truth, const Groups<Mark>& released, std::size_t slots,
                   std::size_t places) {
  const auto by_slot = [&](const Groups<Mark>& traces) {
    return gather_groups<PlaceId>(slots, [&](const auto& add) {
      for (const Mark& mark : traces.items) {
        add(mark.point.slot, mark.point.place);
      }
    });
  };
  const std::array sides{by_slot(truth), by_slot(released)};
  std::vector<int> excess(places);
  double error = 0;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    for (int sign = 1; const auto& side : sides) {
      std::ranges::for_each(side[slot], [&](PlaceId place) { excess[place] += sign; });
      sign = -1;
    }
    for (const auto& side : sides) {
      for (const PlaceId place : side[slot]) {
        error += std::abs(std::exchange(excess[place], 0));
      }
    }
  }
  return error / std::max<std::size_t>(truth.items.size(), 1);
}

double steps_kept(const Groups<Mark>& truth, const Groups<Mark>& released) {
  std::vector<std::size_t> kept(released.size());
  parallel_ranges(kept.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t pseudonym = begin; pseudonym < end; ++pseudonym) {
      const auto marks = released[pseudonym];
      for (std::size_t i = 1; i < marks.size(); ++i) {
        const auto own = truth[marks[i].owner];
        const auto before = std::ranges::lower_bound(own, marks[i - 1].point, {}, &Mark::point);
        kept[pseudonym] += marks[i].owner == marks[i - 1].owner && own.end() - before >= 2 &&
                           before[0].point == marks[i - 1].point &&
                           before[1].point == marks[i].point;
      }
    }
  });
  double steps = 0;
  for (std::size_t person = 0; person < truth.size(); ++person) {
    steps += std::max<std::size_t>(truth[person].size(), 1) - 1;
  }
  return steps > 0 ? std::accumulate(kept.begin(), kept.end(), 0.0) / steps : 1;
}

double mean_time_error_seconds(const Records& records, SlotLength length) {
  const SlotIndex index(records, length);
  double sum = 0;
  for (const Record& row : records.rows.items) {
    sum += row.time - index.timeline().slots[index.slot_of(row.time)].start;
  }
  return sum / records.rows.items.size();
}

}  // namespace

TraceUtility measure_utility(const Records& records, const Traces& original, const Draft& draft,
                             const Groups<Mark>& released) {
  const double points = original.points.items.size();
  const Errors errors = point_errors(original, draft);
  const Groups<Mark> truth = true_marks(original, draft);
  TraceUtility utility{
      .loss = errors.loss / points,
      .hidden = errors.hidden / points,
      .mean_time_error_seconds = mean_time_error_seconds(records, original.timeline.length),
      .count_error = count_error(truth, released, original.timeline.size(), draft.places.size()),
      .steps_kept = steps_kept(truth, released)};
  if (original.places.are_all_located() && errors.hidden < points) {
    utility.mean_error_m = errors.metres / (points - errors.hidden);
  }
  return utility;
}

}  // namespace ashtrace::trace_defence
