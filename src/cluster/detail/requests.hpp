#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ashtrace/cluster/cluster.hpp"
#include "ashtrace/io/detail/scanned_rows.hpp"
#include "ashtrace/io/detail/time_reader.hpp"
#include "ashtrace/protect/part_sums.hpp"
#include "ashtrace/protect/private_counts.hpp"
#include "ashtrace/risk/unicity_parts.hpp"

// What the driver can ask. Each request has an Answer, which starts out as that of no rows, and
// `merge` adds other rows' to it. No answer names a person.
namespace ashtrace::detail {

/// The driver holds every distinct place, so coordinates with no grid are limited to this many.
inline constexpr std::size_t kMostSpreadPlaces = 2'000'000;

inline constexpr const char* kRowsChanged =
    "the table's rows changed when Spark computed them again; save it, and read it back";

struct ReadRequest {
  /// What some rows show of the whole table.
  struct Answer {
    RowEvidence evidence;
    /// Set if the rows must be read again, once the order of day and month is known.
    std::optional<OrderEvidence> order;
    /// As they were read, in order.
    Places places;
    /// Beside the places; the second may be empty.
    std::vector<std::uint64_t> rows_at;
    std::vector<Sightings> sightings;
  };

  struct Zone {
    std::string name;
    std::vector<Ring> rings;
  };

  /// The files that it names are on the driver, so their content comes with it.
  TraceSource source;
  std::optional<Places> listed;
  Frame zones_frame = Frame::kNone;
  std::vector<Zone> zones;
  /// All the table's columns.
  std::vector<std::string> header;
  DateOrder order = DateOrder::kUnknown;

  /// Leaves the rows in `part`, at the answer's places.
  Answer read(const std::string& path, Records& part) const;
  void merge(Answer& total, const Answer& other) const;
};

struct DealRequest {
  struct Answer {
    std::uint64_t people = 0;
    std::uint64_t rows = 0;
    /// IDs that differ from another only by spaces around them.
    std::uint64_t padded = 0;
  };

  Places read_places;
  /// For each of those, one of `places`, or kUnseen if its rows are left out.
  std::vector<PlaceId> place_of;
  Places places;
  Clock clock;
  std::optional<Period> period;
  std::size_t shards = 1;

  std::vector<Records> split(Records part) const;
  Records join(const std::vector<Records>& pieces) const;
  Answer answer(const Records& shard) const;
  void merge(Answer& total, const Answer& other) const;
};

/// What is known of a point, and how sets of them are drawn.
struct Resolution {
  UnicityOptions options;
  std::optional<PlaceMap> cells;

  Records view(Records shard) const;
};

struct CensusRequest {
  using Answer = Census;
  Resolution resolution;

  Answer answer(Records shard) const;
  void merge(Answer& total, const Answer& other) const;
};

struct DrawRequest {
  using Answer = DrawnSets;
  Resolution resolution;
  std::vector<Quota> quotas;

  Answer answer(Records shard) const;
  void merge(Answer& total, const Answer& other) const;
};

struct CrowdsRequest {
  using Answer = std::vector<std::uint32_t>;
  Resolution resolution;
  Groups<DrawnPoint> lists;
  std::uint32_t enough = 0;

  Answer answer(Records shard) const;
  void merge(Answer& total, const Answer& other) const;
};

/// For a shard that holds everybody.
struct UnicityRequest {
  using Answer = std::vector<Unicity>;
  UnicityOptions options;

  Answer answer(const Records& shard) const;
  void merge(Answer& total, const Answer& other) const;
};

struct SlotsRequest {
  struct Answer {
    std::uint64_t points = 0;
    std::vector<Slot> slots;
  };
  SlotLength length;

  Answer answer(const Records& shard) const;
  void merge(Answer& total, const Answer& other) const;
};

struct CountsRequest {
  /// With no places.
  using Answer = Counts;
  /// Everybody's, as a person is held to its end.
  Timeline timeline;
  Gaps gaps = Gaps::kKeep;

  Answer answer(const Records& shard) const;
  void merge(Answer& total, const Answer& other) const;
};

/// For the next measurement of private counts.
struct SumsRequest {
  using Answer = PartSums;
  Timeline timeline;
  Gaps gaps = Gaps::kKeep;
  NextQuery query;

  Answer answer(const Records& shard) const;
  void merge(Answer& total, const Answer& other) const;
};

using Request = std::variant<ReadRequest, DealRequest, CensusRequest, DrawRequest, CrowdsRequest,
                             UnicityRequest, SlotsRequest, CountsRequest, SumsRequest>;

Bytes pack_request(const Request& request);

/// The answer in a reply. Throws the UsageError or InputError that a worker met.
template <typename Asked>
Asked::Answer open_reply(std::string_view reply);

template <typename Asked>
Asked::Answer ask(Cluster& cluster, const Asked& request) {
  return open_reply<Asked>(cluster.ask(pack_request(request)));
}

}  // namespace ashtrace::detail
