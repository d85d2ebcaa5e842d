#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/geo/cell_finder.hpp"
#include "ashtrace/geo/place_finder.hpp"
#include "ashtrace/protect/traces/draft.hpp"

namespace ashtrace::trace_defence {
namespace {

/// Noisy coordinates are rounded at least this much, so that their low bits say nothing.
constexpr double kFinestCellM = 10;

/// Calls `change(indices, random)` for stretches of the marks, on all threads.
template <typename Change>
void for_stretches(std::size_t count, RandomSource& random, const Change& change) {
  const std::size_t length = std::max<std::size_t>(1 << 14, count / 32);
  std::vector<RandomSource> sources = random.split((count + length - 1) / length);
  parallel_tasks(sources.size(), [&](std::size_t i) {
    change(std::views::iota(i * length, std::min(count, (i + 1) * length)), sources[i]);
  });
}

/// The planar Laplace mechanism (Andrés et al., 2013). The distance has a gamma distribution of
/// shape 2, which is the sum of two exponentials.
Position with_noise(Position from, Frame frame, double mean_m, RandomSource& random) {
  const double first = std::log1p(-random.uniform());
  const double distance_m = -(first + std::log1p(-random.uniform())) * mean_m / 2;
  const double bearing = 2 * std::numbers::pi * random.uniform();
  if (frame == Frame::kMetres) {
    return {from.north + distance_m * std::cos(bearing),
            from.east + distance_m * std::sin(bearing)};
  }
  constexpr double kRadians = std::numbers::pi / 180;
  const double arc = distance_m / 6371008.8;
  const double sine = std::sin(from.north * kRadians);
  const double across = std::cos(from.north * kRadians) * std::sin(arc);
  const double new_sine = std::clamp(sine * std::cos(arc) + across * std::cos(bearing), -1.0, 1.0);
  const double turn = std::atan2(across * std::sin(bearing), std::cos(arc) - sine * new_sine);
  return {std::asin(new_sine) / kRadians, std::remainder(from.east + turn / kRadians, 360)};
}

std::optional<Grid> landing_grid(const Places& places, const TraceDefence& defence) {
  if (defence.grid && !defence.grid->is_exact()) {
    return defence.grid;
  }
  if (!defence.noise_m) {
    return std::nullopt;
  }
  if (defence.grid || places.names.empty()) {
    return Grid::square(kFinestCellM);
  }
  const auto behind = Grid::behind(places);
  return behind && behind->is_exact() ? Grid::square(kFinestCellM) : behind;
}

void add_noise_on_grid(Draft& draft, const Places& places, const Grid& grid, double mean_m,
                       RandomSource& random) {
  std::vector<Mark>& marks = draft.traces.items;
  std::vector<Grid::Cell> cells(marks.size() + places.size());
  for_stretches(cells.size(), random, [&](auto indices, RandomSource& source) {
    CellFinder finder(grid, places.frame);
    for (const std::size_t i : indices) {
      cells[i] =
          finder.cell_at(i < marks.size() ? with_noise(places.positions[marks[i].point.place],
                                                       places.frame, mean_m, source)
                                          : places.positions[i - marks.size()]);
    }
  });
  PlaceMap map = name_cells(grid, places.frame, cells);
  for (std::size_t i = 0; i < marks.size(); ++i) {
    marks[i].point.place = map.place_of[i];
  }
  draft.places = std::move(map.places);
  draft.place_of.assign(map.place_of.begin() + marks.size(), map.place_of.end());
}

void add_noise_among_places(Draft& draft, double mean_m, RandomSource& random) {
  const Places& places = draft.places;
  const PlaceFinder finder(places);
  for_stretches(draft.traces.items.size(), random, [&](auto indices, RandomSource& source) {
    for (const std::size_t i : indices) {
      PlaceId& place = draft.traces.items[i].point.place;
      place =
          finder.nearest(with_noise(places.positions[place], places.frame, mean_m, source)).place;
    }
  });
}

/// Keeps the marks for which `keep(mark, the last kept of its trace or null)` holds.
template <typename Keep>
void keep_marks(Groups<Mark>& traces, const Keep& keep) {
  std::size_t size = 0;
  for (std::size_t trace = 0, next = 0; trace < traces.size(); ++trace) {
    for (; next < traces.starts[trace + 1]; ++next) {
      if (keep(traces.items[next],
               size > traces.starts[trace] ? &traces.items[size - 1] : nullptr)) {
        traces.items[size++] = traces.items[next];
      }
    }
    traces.starts[trace + 1] = size;
  }
  traces.items.resize(size);
}

}  // namespace

void tidy(Groups<Mark>& traces) {
  parallel_ranges(traces.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t trace = begin; trace < end; ++trace) {
      if (!std::ranges::is_sorted(traces[trace], {}, &Mark::point)) {
        std::ranges::sort(traces[trace], {}, &Mark::point);
      }
    }
  });
  keep_marks(traces, [](const Mark& mark, const Mark* last) {
    return mark.point.place != kUnseen && (last == nullptr || last->point != mark.point);
  });
}

Groups<Visitor> visitors_by_slot(const Groups<Mark>& traces, std::size_t slots) {
  auto visitors = gather_groups<Visitor>(slots, [&](const auto& add) {
    for (PersonId trace = 0; trace < traces.size(); ++trace) {
      for (const Mark& mark : traces[trace]) {
        add(mark.point.slot, {mark.point.place, trace});
      }
    }
  });
  parallel_ranges(slots, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      std::ranges::stable_sort(visitors[slot], {}, &Visitor::place);
    }
  });
  return visitors;
}

Draft displace(const Traces& traces, const TraceDefence& defence, RandomSource& random) {
  const Places& places = traces.places;
  if (defence.noise_m && !places.are_all_located()) {
    throw UsageError("--noise needs coordinates for every place; locate them with --places");
  }
  Draft draft;
  draft.traces.starts = traces.points.starts;
  draft.traces.items.reserve(traces.points.items.size());
  for (PersonId person = 0; person < traces.points.size(); ++person) {
    for (const Point& point : traces.points[person]) {
      draft.traces.items.push_back({point, person});
    }
  }
  const std::optional<Grid> grid = landing_grid(places, defence);
  if (grid && defence.noise_m) {
    grid->check_fits(places.frame);
    add_noise_on_grid(draft, places, *grid, *defence.noise_m, random);
  } else if (defence.grid) {
    PlaceMap map = lay_grid(*defence.grid, places);
    draft.places = std::move(map.places);
    draft.place_of = std::move(map.place_of);
    for (Mark& mark : draft.traces.items) {
      mark.point.place = draft.place_of[mark.point.place];
    }
  } else {
    draft.places = places;
    draft.place_of.resize(places.size());
    std::iota(draft.place_of.begin(), draft.place_of.end(), 0);
    if (defence.noise_m) {
      add_noise_among_places(draft, *defence.noise_m, random);
    }
  }
  tidy(draft.traces);
  return draft;
}

void respond_randomly(Draft& draft, double epsilon, RandomSource& random) {
  const std::size_t places = draft.places.size();
  // Answering with any place, the true one included, at this rate gives odds of exp(epsilon).
  const double random_rate = places / (std::expm1(epsilon) + places);
  for_stretches(draft.traces.items.size(), random, [&](auto indices, RandomSource& source) {
    for (const std::size_t i : indices) {
      if (source.chance(random_rate)) {
        draft.traces.items[i].point.place = source.below(places);
      }
    }
  });
  tidy(draft.traces);
}

void swap_tails(Draft& draft, std::size_t slots, double chance, RandomSource& random) {
  const Groups<Visitor> visitors = visitors_by_slot(draft.traces, slots);
  const std::size_t people = draft.traces.size();
  std::vector<PersonId> carrier(people);
  std::iota(carrier.begin(), carrier.end(), 0);
  std::vector<std::size_t> swapped_in(people, slots);
  std::vector<PersonId> carrier_of_visitor;
  carrier_of_visitor.reserve(visitors.items.size());
  std::vector<PersonId> joining;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    for (const Visitor& visitor : visitors[slot]) {
      carrier_of_visitor.push_back(carrier[visitor.trace]);
    }
    for_each_run(visitors[slot], &Visitor::place, [&](std::span<const Visitor> meeting) {
      joining.clear();
      for (const Visitor& visitor : meeting) {
        if (meeting.size() > 1 && swapped_in[visitor.trace] != slot && random.chance(chance)) {
          swapped_in[visitor.trace] = slot;
          joining.push_back(visitor.trace);
        }
      }
      for (std::size_t left = joining.size(); left > 1; --left) {
        std::swap(carrier[joining[left - 1]], carrier[joining[random.below(left)]]);
      }
    });
  }
  draft.traces = gather_groups<Mark>(people, [&](const auto& add) {
    for (SlotId slot = 0; slot < slots; ++slot) {
      for (auto i = visitors.starts[slot]; i < visitors.starts[slot + 1]; ++i) {
        add(carrier_of_visitor[i], {{slot, visitors.items[i].place}, visitors.items[i].trace});
      }
    }
  });
}

void hide_rare_points(Draft& draft, std::size_t slots, std::size_t fewest_people) {
  const Groups<Visitor> visitors = visitors_by_slot(draft.traces, slots);
  Groups<PlaceId> common;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    for_each_run(visitors[slot], &Visitor::place, [&](std::span<const Visitor> crowd) {
      if (crowd.size() >= fewest_people) {
        common.items.push_back(crowd[0].place);
      }
    });
    common.close_group();
  }
  keep_marks(draft.traces, [&](const Mark& mark, const Mark*) {
    return std::ranges::binary_search(common[mark.point.slot], mark.point.place);
  });
}

}  // namespace ashtrace::trace_defence
