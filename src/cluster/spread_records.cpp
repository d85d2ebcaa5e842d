#include "ashtrace/cluster/spread_records.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/cluster/detail/requests.hpp"
#include "ashtrace/io/detail/trace_files.hpp"
#include "ashtrace/io/geojson.hpp"

namespace ashtrace {
namespace {

using detail::DealRequest;
using detail::ReadRequest;

/// About 32 MB a shard.
constexpr std::uint64_t kRowsInShard = 4'000'000;

ReadRequest request_for(const detail::Table& table, const detail::TracePlan& plan,
                        const detail::TimeRules& rules) {
  ReadRequest request{.source = plan.source,
                      .listed = plan.snapped_to.value_or(Places()),
                      .header = table.header().names,
                      .order = rules.order};
  if (plan.grid && plan.grid->zones() != nullptr) {
    const Shapes shapes = read_geojson(plan.grid->name());
    request.zones_frame = shapes.frame;
    for (const auto& [name, polygon] : shapes.polygons) {
      request.zones.push_back({name, polygon.rings()});
    }
  }
  return request;
}

ReadRequest::Answer survey(const detail::Table& table, const detail::TracePlan& plan,
                           detail::TimeRules& rules, Cluster& cluster) {
  const std::vector<std::size_t> chosen = plan.choose(table.header());
  std::vector<Cluster::Column> columns;
  for (const std::size_t index : std::set(chosen.begin(), chosen.end())) {
    columns.push_back({index, table.header().names[index]});
  }
  const auto read = [&] {
    return detail::open_reply<ReadRequest>(
        cluster.read(detail::pack_request(request_for(table, plan, rules)), columns));
  };
  ReadRequest::Answer found = read();
  if (found.order) {
    rules.order = found.order->settle(table, rules);
    found = read();
  }
  return found;
}

struct Settled {
  DealRequest deal;
  ReadSummary summary;
};

/// Has the workers scan the rows, and settles here what takes all of them to decide.
Settled read_parts(const TraceSource& source, Cluster& cluster) {
  if (source.user_from) {
    throw UsageError(
        "--user-from is not served on Spark, whose rows have no file; make a column of people "
        "from input_file_name(), and name it with --user");
  }
  const detail::TraceFiles files = detail::open_trace_files(source);
  const detail::Table& table = files.table;
  detail::TimeRules rules(table, source.zone, source.time_format);
  rules.may_infer_order = !source.is_domain_declared;
  const detail::TracePlan plan(files.source, detail::RowUse::kTraces, table.header());
  if (plan.has_trips()) {
    throw InputError(
        "a table of trips is not served on Spark; give each end of a trip a row of its own, with "
        "its rider, time and place");
  }
  if (plan.place.history != nullptr) {
    throw InputError(
        "--places with the columns from and to is not served on Spark; join each row to its "
        "tower's position first");
  }
  ReadRequest::Answer found = survey(table, plan, rules, cluster);
  found.places.frame = plan.place.frame;

  detail::ScannedRows scanned{.evidence = found.evidence,
                              .places = {.places = found.places,
                                         .place_of = {detail::Codes(found.places.size())},
                                         .sightings = std::move(found.sightings)},
                              .rows_at = std::move(found.rows_at)};
  detail::MergedPlaces& merged = scanned.places;
  std::iota(merged.place_of[0].begin(), merged.place_of[0].end(), 0);
  if (!merged.sightings.empty()) {
    merged.locate();
  }
  detail::settle_rows(table, plan, rules, scanned);
  const ReadSummary& summary = scanned.rows.summary;
  // Whole rounds of tasks leave no core idle.
  const std::size_t rounds = summary.rows_used / (kRowsInShard * cluster.cores()) + 1;
  return {{std::move(found.places), std::move(merged.place_of[0]), std::move(merged.places),
           scanned.rows.clock, std::nullopt, rounds * cluster.cores()},
          summary};
}

SpreadRecords deal(DealRequest request, Cluster& cluster, std::uint64_t* padded = nullptr) {
  const DealRequest::Answer dealt =
      detail::open_reply<DealRequest>(cluster.deal(detail::pack_request(request), request.shards));
  if (padded != nullptr) {
    *padded = dealt.padded;
  }
  return {&cluster,     request.places, request.clock,
          dealt.people, dealt.rows,     std::make_shared<const DealRequest>(std::move(request))};
}

}  // namespace

SpreadReading read_traces(const TraceSource& source, Cluster& cluster) {
  auto [request, summary] = read_parts(source, cluster);
  std::uint64_t padded = 0;
  SpreadRecords records = deal(std::move(request), cluster, &padded);
  if (records.rows != summary.rows_used) {
    throw std::runtime_error(detail::kRowsChanged);
  }
  detail::add_doubts(records.people, padded, records.places, summary);
  return {std::move(records), std::move(summary)};
}

SpreadWithin read_within(const TraceSource& source, const Domain& domain, Cluster& cluster) {
  auto [request, summary] = read_parts(domain.confine(source), cluster);
  domain.adopt(request.places, request.clock);
  request.period = domain.period;
  return {deal(std::move(request), cluster), summary.columns.at("user")};
}

SpreadRecords regrid(const SpreadRecords& records, const Grid& grid) {
  PlaceMap map = lay_grid(grid, records.places);
  DealRequest request = *records.deal;
  for (PlaceId& place : request.place_of) {
    place = place == kUnseen ? kUnseen : map.place_of[place];
  }
  request.places = std::move(map.places);
  return deal(std::move(request), *records.cluster);
}

SpreadRecords in_one_shard(const SpreadRecords& records) {
  DealRequest request = *records.deal;
  return std::exchange(request.shards, 1) == 1 ? records
                                               : deal(std::move(request), *records.cluster);
}

}  // namespace ashtrace
