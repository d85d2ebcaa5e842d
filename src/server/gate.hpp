#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ashtrace/server/history.hpp"
#include "ashtrace/server/http.hpp"

namespace ashtrace::server {

/// Refuses a request that another site's page has made a browser send: one from another origin, or
/// to a name that merely resolves to this machine. Addresses, localhost and `names` are let in.
void check_site(const Request& request, const std::vector<std::string>& names);

/// Lets each client make so many requests a minute, and a quarter of them at once.
class Throttle {
 public:
  explicit Throttle(int per_minute);

  /// Throws Refusal if the client is over its rate.
  void admit(const std::string& client);

 private:
  using Time = std::chrono::steady_clock;

  Time::duration interval_;
  std::mutex mutex_;
  /// When each client's requests so far will have been paid for.
  std::map<std::string, Time::time_point> paid_at_;
};

/// Bounds what each team has under way at once. It must outlive its turns.
class Turns {
 public:
  Turns(int most, std::string refusal) : most_(most), refusal_(std::move(refusal)) {}

  /// The turn lasts as long as the pointer. Throws Refusal if the team has too many.
  std::shared_ptr<void> take(Id team);

 private:
  int most_;
  std::string refusal_;
  std::mutex mutex_;
  std::map<Id, int> taken_;
};

}  // namespace ashtrace::server
