#include "ashtrace/server/gate.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "ashtrace/base/text.hpp"

namespace ashtrace::server {
namespace {

using namespace std::chrono_literals;

constexpr auto kCredit = 15s;
constexpr std::size_t kClientsRemembered = 10'000;

/// "example.org" of "Example.org:8080", and "::1" of "[::1]:8080".
std::string host_name(std::string_view host) {
  return lower_case(host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                          : host.substr(0, host.find(':')));
}

/// No other site can have such a name resolve to this machine.
bool is_direct(const std::string& name) {
  in6_addr unused{};
  return name == "localhost" || inet_pton(AF_INET, name.c_str(), &unused) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &unused) == 1;
}

}  // namespace

void check_site(const Request& request, const std::vector<std::string>& names) {
  const auto is_listed = [&](std::string_view host) {
    return !is_direct(host_name(host)) && std::ranges::count(names, host_name(host), host_name) > 0;
  };
  if (!is_direct(host_name(request.host)) && !is_listed(request.host)) {
    throw Refusal(Status::kForbidden,
                  "the server doesn't go by this name; the organiser can add it with --name");
  }
  // A proxy may have rewritten the host, and leaves the origin as it was.
  const std::size_t scheme = request.origin.find("://");
  const std::string origin = scheme == std::string::npos ? "" : request.origin.substr(scheme + 3);
  if (!request.origin.empty() && origin != request.host && !is_listed(origin)) {
    throw Refusal(Status::kForbidden, "requests from other sites' pages are refused");
  }
}

Throttle::Throttle(int per_minute) : interval_(Time::duration(1min) / per_minute) {}

void Throttle::admit(const std::string& client) {
  const std::scoped_lock lock(mutex_);
  const Time::time_point now = Time::now();
  if (paid_at_.size() > kClientsRemembered) {
    std::erase_if(paid_at_, [&](const auto& entry) { return entry.second < now; });
  }
  Time::time_point& paid_at = paid_at_[client];
  if (paid_at > now + kCredit) {
    throw Refusal(Status::kTooMany, "too many requests; wait a moment and try again");
  }
  paid_at = std::max(paid_at, now) + interval_;
}

std::shared_ptr<void> Turns::take(Id team) {
  const std::scoped_lock lock(mutex_);
  if (taken_[team] == most_) {
    throw Refusal(Status::kTooMany, refusal_);
  }
  ++taken_[team];
  return {this, [team](Turns* turns) {
            const std::scoped_lock giving_back(turns->mutex_);
            --turns->taken_[team];
          }};
}

}  // namespace ashtrace::server
