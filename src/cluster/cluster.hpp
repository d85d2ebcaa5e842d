#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Analyses of a table that is spread over many machines. The *driver* runs the command, and sends
// requests to the *workers*, who hold the rows. Whatever schedules the workers, such as Spark, only
// carries bytes between the steps below. A step has no state and draws nothing at random, so it can
// be run again.
namespace ashtrace {

using Bytes = std::string;

/// The workers, as the driver sees them. Each call returns their replies, joined by merge_replies,
/// or no bytes if there were none.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// How many steps can run at once.
  virtual std::size_t cores() const = 0;

  struct Column {
    std::size_t index;
    /// The name that it is to have.
    std::string name;
  };

  /// Runs read_part on these columns of the table, a stretch of rows at a time, and keeps the
  /// parts.
  virtual Bytes read(const Bytes& request, const std::vector<Column>& columns) = 0;

  /// Runs split_part on each part, and join_pieces on all the pieces of each number, or of several
  /// numbers together. Keeps the shards, in place of any earlier ones.
  virtual Bytes deal(const Bytes& request, std::size_t shards) = 0;

  /// Runs ask_shard on each shard.
  virtual Bytes ask(const Bytes& request) = 0;
};

struct KeptAndReply {
  /// A part, which holds some rows, or a shard, which holds all the rows of some people.
  Bytes kept;
  Bytes reply;
};

KeptAndReply read_part(std::string_view request, const std::string& path);

/// A piece for each shard's number; no bytes where it would have no rows.
std::vector<Bytes> split_part(std::string_view request, std::string_view part);

KeptAndReply join_pieces(std::string_view request, const std::vector<std::string_view>& pieces);

Bytes ask_shard(std::string_view request, std::string_view shard);

/// One reply in place of one or more. The order and the grouping don't change the command's result.
Bytes merge_replies(std::string_view request, const std::vector<std::string_view>& replies);

}  // namespace ashtrace
