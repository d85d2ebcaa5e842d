#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/cluster/analyses.hpp"
#include "io/folder.hpp"

namespace ashtrace {
namespace {

/// Takes each file for a part, and runs every step on a shard twice, as a retry would.
class FileCluster : public Cluster {
 public:
  explicit FileCluster(std::vector<std::string> paths) : paths_(std::move(paths)) {}

  std::size_t cores() const override { return 3; }

  Bytes read(const Bytes& request, const std::vector<Column>& /*columns*/) override {
    std::vector<Bytes> replies;
    for (const std::string& path : paths_) {
      auto [part, reply] = read_part(request, path);
      parts_.push_back(part);
      replies.push_back(reply);
    }
    return merge(request, replies);
  }

  Bytes deal(const Bytes& request, std::size_t shards) override {
    std::vector<Bytes> replies;
    for (std::size_t number = 0; number < shards; ++number) {
      std::vector<Bytes> pieces;
      pieces.reserve(parts_.size());
      for (const Bytes& part : parts_) {
        pieces.push_back(split_part(request, part)[number]);
      }
      auto [shard, reply] = join_pieces(request, {pieces.begin(), pieces.end()});
      shards_.push_back(shard);
      replies.push_back(reply);
    }
    return merge(request, replies);
  }

  Bytes ask(const Bytes& request) override {
    std::vector<Bytes> replies;
    for (const Bytes& shard : shards_) {
      replies.push_back(ask_shard(request, shard));
      EXPECT_TRUE(ask_shard(request, shard) == replies.back());
    }
    return merge(request, replies);
  }

 private:
  static Bytes merge(const Bytes& request, const std::vector<Bytes>& replies) {
    return merge_replies(request, {replies.begin(), replies.end()});
  }

  std::vector<std::string> paths_;
  std::vector<Bytes> parts_;
  std::vector<Bytes> shards_;
};

constexpr const char* kHeader = "user,time,place\n";

/// A few people have most rows, so they are weighted down, and some IDs have a stray space. Some
/// rows are before the period, and some at a place that isn't listed.
std::string random_rows(std::uint64_t seed) {
  SeededRandom random(seed);
  std::string text = kHeader;
  for (int row = 0; row < 2000; ++row) {
    text += 'u' + std::to_string(random.below(1 + random.below(300)));
    text += random.chance(0.2) ? " ," : ",";
    text += std::to_string(1715550000 + random.below(2 * kDay)) + ',';
    text += {static_cast<char>('a' + random.below(5)), '\n'};
  }
  return text;
}

using SpreadPrivateCounts = testing::InFolder;

TEST_F(SpreadPrivateCounts, WithTheSameNoiseEveryMeasurementIsThatOfOneMachine) {
  const TraceSource files{
      .paths = {write("1.csv", random_rows(1)), write("2.csv", random_rows(2))},
      .places = write("places.csv", "place,x,y\na,0,0\nb,900,0\nc,0,900\nd,900,900\n"),
      .zone = "Asia/Kathmandu"};
  TraceSource header = files;
  header.paths = {write("header.csv", kHeader)};
  const Domain domain = declare_domain(header, {.from = "2024-05-13T06:00", .to = "2024-05-16"});
  const Traces traces = to_traces(read_within(files, domain).records, domain.timeline.length);
  FileCluster cluster(files.paths);
  const SpreadRecords records = read_within(header, domain, cluster).records;
  EXPECT_EQ(records.people, traces.people.size());

  for (const Gaps gaps : {Gaps::kKeep, Gaps::kHold}) {
    const Budget budget{2, 1e-6};
    RandomSource here = RandomSource::seeded(5);
    Meter meter(budget, here);
    const auto expected = private_counts(traces, domain.timeline, gaps, meter).measured;
    RandomSource there = RandomSource::seeded(5);
    const auto found = private_counts(records, domain.timeline, gaps, budget, there).measured;
    ASSERT_EQ(found.measurements.size(), expected.measurements.size());
    for (std::size_t i = 0; i < found.measurements.size(); ++i) {
      EXPECT_EQ(found.measurements[i].sigma, expected.measurements[i].sigma);
      EXPECT_TRUE(found.measurements[i].values == expected.measurements[i].values) << i;
    }
  }
}

}  // namespace
}  // namespace ashtrace
