#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace ashtrace::server {

enum class Status {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kConflict = 409,
  kTooLarge = 413,
  kInvalid = 422,
  kTooMany = 429,
  kFailed = 500,
  kStopping = 503,
};

/// An answer of no, whose message is fit for the client to see.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& message)
      : std::runtime_error(message), status(status) {}
  Status status;
};

struct Request {
  bool is_post = false;
  /// The parts between the slashes, decoded.
  std::vector<std::string> path;
  std::string address;
  std::string host;
  std::string origin;
  /// From "Authorization: Bearer".
  std::string token;
  /// Reads the body, or a form's only part. Throws Refusal past `most_bytes`, unread if it can.
  std::function<std::string(std::uint64_t most_bytes)> read_body;
  /// Gives a known client time for a large transfer, or for its judging.
  std::function<void()> be_patient;
};

struct Response {
  std::string body;
  std::string type = "application/json";
  /// Set for a download, and never from a user's text.
  std::string file_name;
  Status status = Status::kOk;
  /// Let go once the answer is sent.
  std::shared_ptr<void> held;
};

/// Serves each request on a thread and a connection of its own. A connection that dawdles is
/// dropped, as is the oldest when there are too many, so that slow clients hold up nobody.
class HttpServer {
 public:
  /// Port 0 is any free one. Throws std::runtime_error if it can't listen. `answer` must not throw.
  HttpServer(const std::string& host, int port, std::function<Response(const Request&)> answer);
  ~HttpServer();

  int port() const;

  /// Returns once `should_stop`, and the answers that were being worked on are sent.
  void serve(const std::function<bool()>& should_stop);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace ashtrace::server
