#include <algorithm>
#include <memory>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/detail/requests.hpp"

namespace ashtrace::detail {
namespace {

void check_few_enough(const Places& places) {
  if (places.size() > kMostSpreadPlaces) {
    throw InputError(formatted(
        "the rows are at more than {} distinct places, which is the limit on Spark; give a coarser "
        "--grid",
        with_commas(kMostSpreadPlaces)));
  }
}

std::optional<Grid> zones_of(const ReadRequest& request) {
  if (request.zones.empty()) {
    return std::nullopt;
  }
  std::vector<NamedPolygon> polygons;
  polygons.reserve(request.zones.size());
  for (const auto& [name, rings] : request.zones) {
    polygons.push_back({name, Polygon(rings)});
  }
  return Grid::of_zones(std::make_shared<const Zones>(request.source.grid.value_or(""),
                                                      request.zones_frame, std::move(polygons)));
}

bool is_before(const Places& first, PlaceId one, const Places& second, PlaceId other) {
  return first.names.empty() ? first.positions[one] < second.positions[other]
                             : first.names[one] < second.names[other];
}

/// Puts a place at the end of `all`, or adds to the last if it is that one. They come in order.
void append(const ReadRequest::Answer& from, PlaceId place, ReadRequest::Answer& all) {
  const Places& places = from.places;
  if (all.rows_at.empty() || is_before(all.places, all.rows_at.size() - 1, places, place)) {
    all.rows_at.push_back(0);
    if (!places.names.empty()) {
      all.places.names.push_back(places.names[place]);
    }
    if (!places.positions.empty()) {
      all.places.positions.push_back(places.positions[place]);
    }
  }
  all.rows_at.back() += from.rows_at[place];
  if (!from.sightings.empty()) {
    all.sightings.resize(all.rows_at.size());
    all.sightings.back().add(from.sightings[place]);
  }
}

}  // namespace

ReadRequest::Answer ReadRequest::read(const std::string& path, Records& part) const {
  const Table table = open_traces({.paths = {path}});
  TimeRules rules(table, source.zone, source.time_format);
  rules.order = order;
  const TracePlan plan(source, RowUse::kTraces, {.path = path, .names = header},
                       {zones_of(*this), listed});
  ScannedRows scanned;
  try {
    scanned = scan_rows(table, plan, rules);
  } catch (const OrderNeeded&) {
    return {.order =
                find_date_order(table, [&](const Header& own) { return plan.choose_times(own); })};
  }
  check_few_enough(scanned.places.places);
  Answer answer{scanned.evidence, std::nullopt, scanned.places.places, scanned.rows_at,
                std::move(scanned.places.sightings)};
  TraceRows rows = std::move(scanned).at_places();
  plan.describe_columns({.names = header}, rows.summary);
  rows.summary.rows_used = std::reduce(answer.rows_at.begin(), answer.rows_at.end());
  part = to_records(rows);
  return answer;
}

void ReadRequest::merge(Answer& total, const Answer& other) const {
  Answer all{total.evidence, total.order, {std::max(total.places.frame, other.places.frame)}};
  all.evidence.add(other.evidence);
  if (other.order) {
    all.order = all.order.value_or(OrderEvidence());
    all.order->add(*other.order);
  }
  for (PlaceId one = 0, two = 0; one < total.rows_at.size() || two < other.rows_at.size();) {
    if (two == other.rows_at.size() ||
        (one < total.rows_at.size() && is_before(total.places, one, other.places, two))) {
      append(total, one++, all);
    } else {
      append(other, two++, all);
    }
  }
  check_few_enough(all.places);
  total = std::move(all);
}

}  // namespace ashtrace::detail
