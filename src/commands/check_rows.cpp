#include <algorithm>

#include "ashtrace/audit/period.hpp"
#include "ashtrace/audit/subject.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/commands/check_evidence.hpp"
#include "ashtrace/commands/release_reading.hpp"
#include "ashtrace/io/passed_over.hpp"
#include "ashtrace/io/trip_reader.hpp"
#include "ashtrace/risk/alike_histories.hpp"
#include "ashtrace/risk/linkability.hpp"
#include "ashtrace/risk/plain_ids.hpp"
#include "ashtrace/risk/trip_groups.hpp"

// The figures of releases with a row for each point or trip.
namespace ashtrace::release_check {
namespace {

/// Read only if a check needs it, at its own resolution, as a grid would blunt the attacks.
class Truth {
 public:
  explicit Truth(const Case& job) : source_(job.options.truth) {
    source_.grid.reset();
    source_.at_own_resolution = true;
  }

  const TraceSource& source() const { return source_; }

  const TraceReading& reading() {
    if (!reading_) {
      reading_ = read_by_either_names(source_, read_traces);
    }
    return *reading_;
  }

 private:
  TraceSource source_;
  std::optional<TraceReading> reading_;
};

Evidence describe(const Case& job, const TripReading& reading, std::uint64_t groups) {
  const auto& [trips, summary, partly_read] = reading;
  Evidence evidence{.kind = job.kind,
                    .rows = summary.rows_read,
                    .rows_left_out = summary.rows_read - summary.rows_used + partly_read,
                    .columns_not_assessed = summary.columns_not_assessed,
                    .order_leak = find_order_leak(trips, groups),
                    .notes = summary.notes};
  for (const auto& [role, column] : summary.columns) {
    if (role == "user") {
      evidence.add_plain_ids(column, find_plain_ids_of_people(trips.people, column));
    } else if (role == "place" || role == "start_place") {
      evidence.add_plain_ids(column, find_plain_ids(trips.places.names, column));
    }
  }
  for (std::string& column : read_by_either_names(job.release_source(), find_stray_coordinates)) {
    evidence.columns_not_assessed.push_back(std::move(column));
  }
  return evidence;
}

/// Times are read to the second, so the file may split the groups that these figures rest on.
void doubt_groups(const Case& job, std::vector<Limit> limits, Evidence& evidence) {
  std::erase_if(limits, [&](Limit limit) {
    const auto found = evidence.figures.find(limit);
    // A group of one can't be split.
    return found == evidence.figures.end() || !found->second.value ||
           found->second.value->estimate == 1;
  });
  if (!limits.empty() && read_by_either_names(job.release_source(), has_finer_times)) {
    for (const Limit limit : limits) {
      Figure& figure = evidence.figures[limit];
      figure.is_best_case = true;
      figure.note += " Times that agree to the second differ in the file, so it may be worse.";
      figure.detail = "Drop the fractions of a second, and write all times in one way.";
    }
  }
}

/// Each rider's ends that are points.
Records points_of(Trips trips) {
  Records records{.places = std::move(trips.places), .clock = trips.clock};
  records.rows = gather_groups<Record>(trips.people.size(), [&](const auto& add) {
    for (std::size_t row = 0; row < trips.rows.size(); ++row) {
      for (const Record end : {trips.rows[row].start, trips.rows[row].end}) {
        if (is_point(end) && trips.riders[row] != kNoRider) {
          add(trips.riders[row], end);
        }
      }
    }
  });
  for (std::size_t person = 0; person < trips.people.size(); ++person) {
    if (!records.rows[person].empty()) {
      records.people.push_back(std::move(trips.people[person]));
    }
  }
  std::vector<std::size_t>& starts = records.rows.starts;
  starts.erase(std::ranges::unique(starts).begin(), starts.end());
  sort_rows(records);
  return records;
}

/// A name may have several positions, as a district has. People are then told apart by the names
/// or by the coordinates, whichever are more, and the others are left over.
void go_by_the_finer(const Case& job, TraceReading& reading, Evidence& evidence) {
  auto exact = read_coordinates_behind(reading, job.release_source());
  const bool is_by_name = !exact || exact->records.places.size() <= reading.records.places.size();
  if (!is_by_name) {
    reading.records = std::move(exact->records);
    evidence.rows_left_out = evidence.rows - reading.records.rows.items.size();
  }
  for (const auto& [role, column] : reading.summary.columns) {
    const bool is_coordinate = role == "lat" || role == "lon" || role == "x" || role == "y";
    if ((reading.summary.averaged_places > 0 || !is_by_name) &&
        (is_by_name ? is_coordinate : role == "place") &&
        std::ranges::count(evidence.columns_not_assessed, column) == 0) {
      evidence.columns_not_assessed.push_back(column);
    }
  }
}

/// Of everybody: those with fewer points than the adversary knows are known by all of theirs.
Figure unicity_of(const Records& records, const Case& job) {
  const SlotLength slot = finest_slot(records);
  const Policy& policy = job.policy;
  const UnicityOptions options{
      .points = {policy.points}, .knowledge = {slot, policy.within}, .seed = job.options.seed};
  const Unicity unicity = measure_unicity(records, options).front();
  const auto fewer = static_cast<double>(unicity.people_with_fewer);
  const double share_of_fewer = fewer / (fewer + static_cast<double>(unicity.people));
  const double alone = static_cast<double>(unicity.fewer_singled_out) / std::max(fewer, 1.0);
  const double drawn = std::min(fewer, share_of_fewer * static_cast<double>(options.samples));
  const Interval others = unicity.is_fewer_exact ? Interval{alone, alone, alone}
                                                 : wilson_interval(alone * drawn, drawn);
  const auto blend = [&](double Interval::* end) {
    return std::lerp(unicity.share.*end, others.*end, share_of_fewer);
  };
  return {Interval{blend(&Interval::estimate), blend(&Interval::low), blend(&Interval::high)},
          formatted("By someone who knows {} of a person's times and places, {}.", policy.points,
                    policy.within.is_set()
                        ? "as roughly as the policy says"
                        : "as the file has them (" + resolution_text(records.places, slot) + ")")};
}

/// Links the release's later half to the truth's earlier one. Whose each pseudonym really is comes
/// from setting the two side by side over the whole period, which the attack never sees.
Figure linking_of(const Records& released, const Records& known, const LinkOptions& options) {
  const Linking owners = link(released, known, options);
  const auto owner_of = [&](std::size_t pseudonym) {
    const PersonId person = owners.links[pseudonym].person;
    return person == kNobody ? std::string() : known.people[person];
  };
  std::size_t kept = 0;
  for (std::size_t pseudonym = 0; pseudonym < released.people.size(); ++pseudonym) {
    kept += owner_of(pseudonym) == released.people[pseudonym] ? 1 : 0;
  }
  if (2 * kept > released.people.size()) {
    return Figure::exactly(1, "The file keeps the IDs of the data that it was made from.");
  }
  const std::optional<Halves> halves = split_period(known);
  if (!halves || !owners.findings.same_time || owners.findings.share_in_reference < 0.5) {
    return Figure::not_made("The data given does not seem to be what the file was made from.",
                            "--truth must hold the release's people over the same period.");
  }
  const Records later = select_period(released, DayRun{halves->cut, Seconds{1} << 32, 0});
  std::vector<std::string> true_ids;
  true_ids.reserve(later.people.size());
  for (const std::string& name : later.people) {
    true_ids.push_back(
        owner_of(std::ranges::lower_bound(released.people, name) - released.people.begin()));
  }
  const Linkability result = later.people.empty()
                                 ? Linkability()
                                 : measure_linking(later, halves->first, true_ids, options);
  if (result.people == 0) {
    return Figure::not_made("Nobody is in both halves of the period, so no match can be tested.");
  }
  return {result.people_linked,
          "In the later half of the period, by someone who has their movements in the earlier."};
}

Figure linking_of(const Case& job, Truth& truth) {
  if (!job.has_truth()) {
    return needs_truth();
  }
  if (truth.reading().summary.are_people_trips()) {
    return Figure::not_made("The data that the file was made from has no IDs to match it to.");
  }
  TraceSource source = job.release_source();
  source.places = truth.source().places;
  const LinkReadings readings(source, truth.source(), truth.reading());
  std::vector<Figure> figures;
  for (const auto [released, known] : readings.ways()) {
    figures.push_back(linking_of(released->records, known->records, {.seed = job.options.seed}));
  }
  return std::ranges::max(
      figures, {}, [](const Figure& figure) { return figure.value ? figure.value->estimate : -1; });
}

void examine_ids(const Case& job, const std::vector<std::string>& ids, Evidence& evidence) {
  Truth truth(job);
  evidence.has_ids = true;
  evidence.hashed_ids = find_hashed_ids(ids, [&] {
    return job.has_truth() ? truth.reading().records.people : std::vector<std::string>();
  });
  job.measure(Limit::kLinking, evidence, [&] { return linking_of(job, truth); });
}

}  // namespace

Evidence examine_traces(const Case& job) {
  TripReading rows = read_by_either_names(job.release_source(), read_traces_in_order);
  Evidence evidence = describe(job, rows, 0);
  TraceReading reading{points_of(std::move(rows.trips)), std::move(rows.summary)};
  go_by_the_finer(job, reading, evidence);
  const Records& records = reading.records;
  job.measure(Limit::kSmallestGroup, evidence, [&] {
    return Figure::exactly(static_cast<double>(fewest_alike(records)),
                           "A group is the people whose rows are all the same.");
  });
  doubt_groups(job, {Limit::kSmallestGroup}, evidence);
  job.measure(Limit::kUnicity, evidence, [&] { return unicity_of(records, job); });
  examine_ids(job, records.people, evidence);
  return evidence;
}

Evidence examine_trips(const Case& job) {
  TripReading reading = read_by_either_names(job.release_source(), read_trips);
  const Trips& trips = reading.trips;
  const GroupSizes sizes = group_sizes(trips);
  Evidence evidence = describe(job, reading, sizes.groups);
  const auto share = [&](std::uint64_t count) {
    return static_cast<double>(count) / static_cast<double>(sizes.trips);
  };
  job.measure(Limit::kSmallestGroup, evidence, [&] {
    const auto k = static_cast<std::uint64_t>(job.limits.at(Limit::kSmallestGroup));
    if (const std::uint64_t riders = fewest_alike(trips); riders < sizes.smallest()) {
      return Figure::exactly(
          static_cast<double>(riders),
          "IDs join each rider's trips, so a group is the riders whose trips are all the same.");
    }
    const std::uint64_t under = sizes.trips_under(k);
    return Figure::exactly(
        static_cast<double>(sizes.smallest()),
        "A group is the trips that start and end at the same times and places." +
            (under == 0 ? ""
                        : formatted(" {} of the trips are in groups that are too small.",
                                    percent(share(under)))));
  });
  if (!trips.people.empty()) {
    if (job.limits.contains(Limit::kUnicity) || job.limits.contains(Limit::kLinking)) {
      // Those figures are of riders.
      const std::uint64_t blank = std::ranges::count(trips.riders, kNoRider);
      evidence.rows_left_out = std::min(evidence.rows, evidence.rows_left_out + blank);
    }
    doubt_groups(job, {Limit::kSmallestGroup}, evidence);
    examine_ids(job, trips.people, evidence);
    job.measure(Limit::kUnicity, evidence,
                [&] { return unicity_of(points_of(std::move(reading.trips)), job); });
    return evidence;
  }
  job.measure(Limit::kUnicity, evidence, [&] {
    return Figure::exactly(share(sizes.trips_under(2)),
                           "By someone who knows when and where a trip started and ended.");
  });
  job.measure(Limit::kLinking, evidence, [&] {
    return Figure::exactly(share(sizes.groups),
                           "Trips, by someone who knows them all and guesses within each group.");
  });
  doubt_groups(job, {Limit::kSmallestGroup, Limit::kUnicity, Limit::kLinking}, evidence);
  return evidence;
}

}  // namespace ashtrace::release_check
