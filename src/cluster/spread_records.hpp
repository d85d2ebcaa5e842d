#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "ashtrace/cluster/cluster.hpp"
#include "ashtrace/io/declared_domain.hpp"

namespace ashtrace {

namespace detail {
struct DealRequest;
}

/// Records whose rows are in a cluster's shards. A cluster holds one set of them at a time.
struct SpreadRecords {
  Cluster* cluster = nullptr;
  Places places;
  Clock clock;
  std::uint64_t people = 0;
  std::uint64_t rows = 0;
  /// How they were dealt.
  std::shared_ptr<const detail::DealRequest> deal;
};

// Each of these is as the function of the same name for Records. A source's path must stand for
// an empty table with the columns of the cluster's.

struct SpreadReading {
  SpreadRecords records;
  ReadSummary summary;
};

SpreadReading read_traces(const TraceSource& source, Cluster& cluster);

struct SpreadWithin {
  SpreadRecords records;
  std::string user_column;
};

SpreadWithin read_within(const TraceSource& source, const Domain& domain, Cluster& cluster);

SpreadRecords regrid(const SpreadRecords& records, const Grid& grid);

/// The same records, dealt again if they are in more than one shard.
SpreadRecords in_one_shard(const SpreadRecords& records);

}  // namespace ashtrace
