#include "ashtrace/server/http.hpp"

// The default of 5 turns away a class that submits at once.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

#include <chrono>
#include <list>
#include <mutex>
#include <thread>

#include "ashtrace/base/text.hpp"

namespace ashtrace::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostConnections = 256;
constexpr auto kTimeToAsk = 10s;
constexpr auto kTimeToTransfer = 10min;
constexpr time_t kSilenceSeconds = 30;

/// The open sockets, oldest first. Shutting one down wakes its thread, which closes it.
class Connections {
 public:
  struct Connection {
    int socket;
    Clock::time_point deadline;
    /// A known client's transfer, which isn't dropped to make room.
    bool is_kept = false;
    /// Its request is read, so it is owed an answer even if the server stops.
    bool is_judged = false;
    bool is_dropped = false;
    /// Touched by the connection's own thread only.
    std::shared_ptr<void> held;
  };
  using Handle = std::list<Connection>::iterator;

  Handle add(int socket) {
    const std::scoped_lock lock(mutex_);
    const auto is_spare = [](const Connection& other) {
      return !other.is_kept && !other.is_dropped;
    };
    if (std::cmp_greater_equal(std::ranges::count_if(open_, is_spare), kMostConnections)) {
      drop(*std::ranges::find_if(open_, is_spare));
    }
    return open_.insert(open_.end(), {socket, Clock::now() + kTimeToAsk});
  }

  void remove(Handle connection) {
    const std::scoped_lock lock(mutex_);
    close(connection->socket);
    open_.erase(connection);
  }

  void keep(Handle connection) {
    const std::scoped_lock lock(mutex_);
    connection->is_kept = true;
    connection->deadline = Clock::now() + kTimeToTransfer;
  }

  void await_judging(Handle connection) {
    const std::scoped_lock lock(mutex_);
    connection->is_judged = true;
    connection->deadline = Clock::time_point::max();
  }

  void allow(Handle connection, Clock::duration time) {
    const std::scoped_lock lock(mutex_);
    connection->deadline = Clock::now() + time;
  }

  void drop_late(bool is_stopping) {
    const std::scoped_lock lock(mutex_);
    for (Connection& connection : open_) {
      if (Clock::now() > connection.deadline || (is_stopping && !connection.is_judged)) {
        drop(connection);
      }
    }
  }

 private:
  static void drop(Connection& connection) {
    shutdown(connection.socket, SHUT_RDWR);
    connection.is_dropped = true;
  }

  std::mutex mutex_;
  std::list<Connection> open_;
};

/// The library's pool would queue a request behind slow clients.
class ThreadForEach : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> work) override {
    threads_.remove_if([](const Thread& thread) { return thread.is_done.load(); });
    Thread& thread = threads_.emplace_back();
    try {
      thread.thread = std::jthread([&thread, work = std::move(work)] {
        work();
        thread.is_done = true;
      });
    } catch (const std::system_error&) {
      threads_.pop_back();
      return false;
    }
    return true;
  }

  void shutdown() override { threads_.clear(); }

 private:
  struct Thread {
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };
  std::list<Thread> threads_;
};

std::vector<std::string> split_path(const std::string& path) {
  std::vector<std::string> parts;
  std::istringstream text(path);
  for (std::string part; std::getline(text, part, '/');) {
    if (!part.empty()) {
      parts.push_back(part);
    }
  }
  return parts;
}

std::string read_body(const httplib::Request& request, const httplib::ContentReader& reader,
                      std::uint64_t most_bytes) {
  const auto refuse_size = [&] {
    throw Refusal(Status::kTooLarge,
                  formatted("the upload is over the limit of {} bytes", with_commas(most_bytes)));
  };
  if (request.get_header_value_u64("Content-Length") > most_bytes) {
    refuse_size();
  }
  std::string body;
  int parts = 0;
  const auto append = [&](const char* bytes, std::size_t size) {
    return body.append(bytes, size).size() <= most_bytes;
  };
  const bool is_whole = request.is_multipart_form_data()
                            ? reader([&](const auto&) { return ++parts == 1; }, append)
                            : reader(append);
  if (body.size() > most_bytes) {
    refuse_size();
  }
  if (!is_whole) {
    throw Refusal(Status::kBadRequest, "the upload must be one whole file, not compressed");
  }
  return body;
}

/// The connection that this thread serves.
thread_local Connections::Handle current;

}  // namespace

class HttpServer::Listener : public httplib::Server {
 public:
  explicit Listener(std::function<Response(const Request&)> answer) : answer_(std::move(answer)) {
    new_task_queue = [] { return new ThreadForEach; };
    // The default, SO_REUSEPORT, would let two servers share a port and each get half its requests.
    set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    set_tcp_nodelay(true);
    set_payload_max_length(std::numeric_limits<std::size_t>::max());
    set_default_headers({{"Cache-Control", "no-store"},
                         {"Content-Security-Policy", "frame-ancestors 'none'"},
                         {"Cross-Origin-Resource-Policy", "same-origin"},
                         {"Referrer-Policy", "same-origin"},
                         {"X-Content-Type-Options", "nosniff"}});
    // Other methods are turned away here, as the library would read their bodies whole.
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") {
        return HandlerResponse::Unhandled;
      }
      if (request.method == "GET" || request.method == "HEAD") {
        handle(request, response, nullptr);
      } else {
        response.status = httplib::MethodNotAllowed_405;
      }
      return HandlerResponse::Handled;
    });
    Post(R"([\s\S]*)", [this](const auto& request, auto& response, const auto& reader) {
      handle(request, response, &reader);
    });
    Post(R"([\s\S]*)",
         [this](const auto& request, auto& response) { handle(request, response, nullptr); });
  }

  Connections connections;
  int port = 0;

 private:
  void handle(const httplib::Request& raw, httplib::Response& reply,
              const httplib::ContentReader* reader) {
    const std::string authorization = raw.get_header_value("Authorization");
    Response response = answer_({
        .is_post = raw.method == "POST",
        .path = split_path(raw.path),
        .address = raw.remote_addr,
        .host = raw.get_header_value("Host"),
        .origin = raw.get_header_value("Origin"),
        .token = std::string(lower_case(authorization).starts_with("bearer ")
                                 ? trim(std::string_view(authorization).substr(7))
                                 : ""),
        .read_body =
            [&](std::uint64_t most_bytes) {
              std::string body = reader ? read_body(raw, *reader, most_bytes) : "";
              connections.await_judging(current);
              return body;
            },
        .be_patient = [&] { connections.keep(current); },
    });
    current->held = std::move(response.held);
    const bool is_download = !response.file_name.empty();
    connections.allow(current, is_download ? kTimeToTransfer : kTimeToAsk);
    reply.status = static_cast<int>(response.status);
    if (is_download) {
      reply.set_header("Content-Disposition", "attachment; filename=" + response.file_name);
    }
    if (response.status == Status::kTooMany || response.status == Status::kStopping) {
      reply.set_header("Retry-After", "2");
    }
    reply.set_content(std::move(response.body), response.type);
  }

  bool process_and_close_socket(socket_t socket) override {
    current = connections.add(socket);
    std::string address;
    int remote_port = 0;
    httplib::detail::get_remote_ip_and_port(socket, address, remote_port);
    httplib::detail::SocketStream stream(socket, kSilenceSeconds, 0, kSilenceSeconds, 0);
    bool is_closed = false;
    // Ranges are ignored: a request for a thousand of them would multiply the answer.
    const bool is_answered =
        process_request(stream, address, remote_port, "", port, true, is_closed,
                        [](httplib::Request& request) { request.ranges.clear(); });
    current->held.reset();
    connections.remove(current);
    return is_answered;
  }

  std::function<Response(const Request&)> answer_;
};

HttpServer::HttpServer(const std::string& host, int port,
                       std::function<Response(const Request&)> answer)
    : listener_(std::make_unique<Listener>(std::move(answer))) {
  listener_->port = port == 0 ? listener_->bind_to_any_port(host) : port;
  if (port == 0 ? listener_->port < 0 : !listener_->bind_to_port(host, port)) {
    throw std::runtime_error(formatted(
        "can't listen on {}, port {}; choose a free --port, and a --host of this machine's", host,
        port));
  }
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return listener_->port; }

void HttpServer::serve(const std::function<bool()>& should_stop) {
  std::atomic<bool> has_ended = false;
  bool is_sound = true;
  std::thread accepting([&] {
    is_sound = listener_->listen_after_bind();
    has_ended = true;
  });
  listener_->wait_until_ready();
  for (bool is_stopping = false; !has_ended; std::this_thread::sleep_for(50ms)) {
    if (!is_stopping && should_stop()) {
      is_stopping = true;
      listener_->stop();
    }
    listener_->connections.drop_late(is_stopping);
  }
  accepting.join();
  if (!is_sound) {
    throw std::runtime_error("the server can no longer accept connections");
  }
}

}  // namespace ashtrace::server
