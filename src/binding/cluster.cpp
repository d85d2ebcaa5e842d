#include "ashtrace/binding/cluster.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <new>
#include <nlohmann/json.hpp>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/binding/run.hpp"
#include "ashtrace/cli/cluster_commands.hpp"

namespace ashtrace::binding {
namespace {

/// Hands each job to another thread, and waits for its reply.
class Mailbox : public Cluster {
 public:
  explicit Mailbox(std::size_t cores) : cores_(cores) {}

  std::size_t cores() const override { return cores_; }

  Bytes read(const Bytes& request, const std::vector<Column>& columns) override {
    nlohmann::json job = {{"kind", "read"}};
    for (const auto& [index, name] : columns) {
      job["columns"].push_back({{"index", index}, {"name", name}});
    }
    return post(request, job);
  }

  Bytes deal(const Bytes& request, std::size_t shards) override {
    return post(request, {{"kind", "deal"}, {"shards", shards}});
  }

  Bytes ask(const Bytes& request) override { return post(request, {{"kind", "ask"}}); }

  /// Empty if none comes soon.
  std::vector<Bytes> take_job() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kPatience, [&] { return !job_.empty(); });
    return std::exchange(job_, {});
  }

  void finish_job(Bytes reply) {
    const std::scoped_lock lock(mutex_);
    reply_ = std::move(reply);
    changed_.notify_all();
  }

 private:
  static constexpr std::chrono::milliseconds kPatience{50};

  Bytes post(const Bytes& request, const nlohmann::json& job) {
    std::unique_lock lock(mutex_);
    job_ = {request, job.dump()};
    changed_.notify_all();
    while (!changed_.wait_for(lock, kPatience, [&] { return reply_.has_value(); })) {
      check_cancelled();
    }
    Bytes reply = std::move(reply_).value_or("");
    reply_.reset();
    return reply;
  }

  std::size_t cores_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Bytes> job_;
  std::optional<Bytes> reply_;
};

Mailbox& mailbox_of(AshtraceRun& run) { return dynamic_cast<Mailbox&>(*run.cluster); }

std::vector<Bytes> take_step(AshtraceStep step, std::string_view request,
                             const std::vector<std::string_view>& inputs) {
  std::vector<Bytes> outputs;
  if (step == kAshtraceRead || step == kAshtraceJoin) {
    auto [kept, reply] = step == kAshtraceRead ? read_part(request, std::string(inputs.at(0)))
                                               : join_pieces(request, inputs);
    outputs.push_back(std::move(kept));
    outputs.push_back(std::move(reply));
  } else if (step == kAshtraceSplit) {
    outputs = split_part(request, inputs.at(0));
  } else {
    outputs.push_back(step == kAshtraceAsk ? ask_shard(request, inputs.at(0))
                                           : merge_replies(request, inputs));
  }
  return outputs;
}

}  // namespace
}  // namespace ashtrace::binding

AshtraceRun* ashtrace_open_driver(const char* command, std::size_t cores) {
  auto mailbox = std::make_unique<ashtrace::binding::Mailbox>(cores);
  for (ashtrace::cli::Command& each : ashtrace::cli::cluster_commands(*mailbox)) {
    if (each.name == command) {
      return new (std::nothrow)
          AshtraceRun{.command = std::move(each), .cluster = std::move(mailbox)};
    }
  }
  return nullptr;
}

bool ashtrace_take_job(AshtraceRun* run) {
  run->messages = ashtrace::binding::mailbox_of(*run).take_job();
  return !run->messages.empty();
}

void ashtrace_finish_job(AshtraceRun* run, const char* reply, std::size_t size) {
  ashtrace::binding::mailbox_of(*run).finish_job({reply, size});
}

AshtraceRun* ashtrace_open_worker() { return new (std::nothrow) AshtraceRun; }

AshtraceStatus ashtrace_step(AshtraceRun* run, AshtraceStep step, const char* const* inputs,
                             const std::size_t* sizes, std::size_t count, int threads) {
  return ashtrace::binding::attempt(*run, [&] {
    std::vector<std::string_view> rest;
    for (std::size_t i = 1; i < count; ++i) {
      rest.emplace_back(inputs[i], sizes[i]);
    }
    const ashtrace::Supervisor::Scope scope(&run->supervisor);
    ashtrace::with_threads(threads, [&] {
      run->messages = ashtrace::binding::take_step(step, {inputs[0], sizes[0]}, rest);
    });
  });
}

const char* ashtrace_message(const AshtraceRun* run, std::size_t index, std::size_t* size) {
  if (index >= run->messages.size()) {
    return nullptr;
  }
  *size = run->messages[index].size();
  return run->messages[index].data();
}
